"""Worker processes, and the progress of their work."""
