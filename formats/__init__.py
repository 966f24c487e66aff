"""Records, limits, the artifact writer, the independent reader and GLB export."""
