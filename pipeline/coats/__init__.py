"""Coat patterns: their features, and ranking by them."""
