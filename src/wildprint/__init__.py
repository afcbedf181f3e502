"""Identify individual animals from camera-trap pictures and footprints."""
