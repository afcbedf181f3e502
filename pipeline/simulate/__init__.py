"""Simulated animals, frames and surveys, for the demo, the tests and the benchmarks."""
