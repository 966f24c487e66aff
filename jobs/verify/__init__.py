"""Verifying artifacts against their sources."""
