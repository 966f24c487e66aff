"""A plain glTF reader and float64 evaluator. It imports neither the compiler nor the runtime, so that a fault in
either cannot cancel out when an artifact is compared with its source.
"""
