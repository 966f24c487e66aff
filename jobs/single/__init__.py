"""One compile as a job: its inputs, its options and its key."""
