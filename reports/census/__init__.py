"""The census of `rigc inspect`."""
