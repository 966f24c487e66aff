"""Finding, reading, hashing and writing files."""
