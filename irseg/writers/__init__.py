"""Kernels that write results in other formats, with no Python object for each token."""
