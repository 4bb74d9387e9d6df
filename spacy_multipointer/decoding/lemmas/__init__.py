"""Lemmas from the scores of edit trees, the training data and a dictionary."""
