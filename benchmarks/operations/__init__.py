"""What the tests and benchmarks of continuous and cluster work share."""
