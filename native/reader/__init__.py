"""Kernels of the artifact reader, which shares none with the compiler."""
