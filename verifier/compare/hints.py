"""What a user can do about a failed comparison."""

REPORT = "If this is the right source, compile it again with --force. If it still fails, please report a fault in rigc."
