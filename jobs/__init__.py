"""Jobs, folder builds, the cache, worker pools and clusters."""
