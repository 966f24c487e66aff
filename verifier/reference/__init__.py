"""A plain float64 glTF evaluator that shares no code with the compiler or the runtime."""
