"""Every published figure. `python -m benchmarks [NAME...]` reruns them and rewrites docs/benchmarks."""
