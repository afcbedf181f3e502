"""From listed files to committed rows. The Beam transforms are thin wrappers around these functions."""
