"""Immutable trees and sentences: the types that every other package shares."""

from .constituents import ROOT_LABEL, Node, SecondaryEdge, Tree, count_gaps, stretches
from .dependencies import NO_HEAD, DependencyTree, find_cycle
from .nodes import NodeTable, TreeError
from .sentence import Document, ExtraRow, Sentence, SentenceTable, Word
