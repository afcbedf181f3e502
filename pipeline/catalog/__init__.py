"""The known animals: their references, the decisions that make them, and bringing old results up to date."""
