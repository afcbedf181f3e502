"""Accuracy on labelled photos and prints."""
