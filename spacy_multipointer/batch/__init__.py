"""Parsing corpora of any size: in one process, in several, or on a Ray cluster."""
