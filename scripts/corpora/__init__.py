"""Fetching and preparing the corpora of the built-in models."""
