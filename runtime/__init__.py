"""Playing artifacts: poses, CPU skinning, bounds and scenes."""
