"""The independent artifact reader."""
