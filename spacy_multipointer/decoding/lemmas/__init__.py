"""Lemmas from the scores of edit trees."""
