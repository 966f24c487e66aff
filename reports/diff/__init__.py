"""What `rigc diff` measures and prints."""
