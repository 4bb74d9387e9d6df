"""Constituent trees from a pointer's augmented arcs, as in the multitask paper."""
