"""The kernels of --tolerance that measure errors and thin curves."""
