"""What a user can do about a failed comparison."""

REPORT = "Compile again with --force. If it still fails, this is a fault in rigc: please report it with the source."
