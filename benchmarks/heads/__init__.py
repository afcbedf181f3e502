"""Fitting the small networks that read DINOv2's tokens. `python -m benchmarks.fit_heads` runs it."""
