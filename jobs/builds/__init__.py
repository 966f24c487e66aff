"""Folder builds: planning, caching, publishing, watching and clusters."""
