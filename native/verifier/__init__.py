"""The verifier's kernels. They share nothing with those that they check."""
