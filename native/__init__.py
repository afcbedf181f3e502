"""The C kernels, one Python module for each header."""
