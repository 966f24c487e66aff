"""The C kernels, each beside the Python function that calls it. See docs/native.md."""
