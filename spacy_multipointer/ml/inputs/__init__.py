"""Words as the networks read them, in NumPy arrays, for torch and for the fast path alike."""
