"""Treebanks in files, folders and archives: read as streams of sentences, and written safely."""

from .inputs import InputFile, open_inputs
from .output import open_output
from .reader import TreebankReader, read_treebank
from .writing import write_treebank
