"""From scores to rankings, calls and proposed individuals, for coats and prints alike."""
