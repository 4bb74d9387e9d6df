"""Dependency and discontinuous constituency parsing for spaCy."""
