"""Lossy compression within a measured distance."""
