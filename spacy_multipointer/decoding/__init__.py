"""The decoders, which turn arrays of scores into trees, spans, word orders and lemmas."""
