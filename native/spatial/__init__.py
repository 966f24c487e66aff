"""Searches for what is nearest in space."""
