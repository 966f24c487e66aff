"""One click command a file: parse, call, print. Heavy imports wait until a command runs."""
