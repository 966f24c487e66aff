"""The repairs that --fit makes."""
