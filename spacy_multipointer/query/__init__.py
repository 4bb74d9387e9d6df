"""Tregex-style search in trees whose branches may cross."""

from .pattern import Match, Pattern
from .scanner import PatternError
