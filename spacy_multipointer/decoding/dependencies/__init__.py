"""Dependency trees from a pointer's scores, kept valid under Universal Dependencies."""
