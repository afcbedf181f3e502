"""From a frame to its animals: where they are, which pixels are theirs, and whether they can be identified."""
