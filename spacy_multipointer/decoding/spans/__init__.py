"""Constituent trees from span scores, with a pointer's arcs for the heads and the gaps."""
