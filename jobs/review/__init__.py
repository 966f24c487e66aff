"""Looking at what was built: validate, inspect, diff and the project's gate."""
