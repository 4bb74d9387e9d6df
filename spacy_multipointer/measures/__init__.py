"""Measures of syntactic complexity, for each document or sentence."""
