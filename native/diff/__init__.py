"""Kernels of `rigc diff`."""
