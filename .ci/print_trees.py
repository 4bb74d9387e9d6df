"""Print the parses of some built-in English models, which must be the same with all kernels."""

import sys
from importlib.util import find_spec
from itertools import count, takewhile

import spacy

from spacy_multipointer import doc_to_sentences
from spacy_multipointer.kernels import use_instructions

TEXT = """What did the keeper of the lighthouse say that she had seen?
A letter came last week (by boat, of course) that nobody on the island could read.
If the wind drops, we will row across and ask; if not, the 14 crates must wait until Tuesday."""

assert find_spec("torch") is None, "this environment should have no torch"
for model in sys.argv[1:]:
    nlp = spacy.blank("en")
    nlp.add_pipe("multipointer", config={"model": model})
    sets = takewhile(bool, map(use_instructions, count()))
    parses = {name: doc_to_sentences(nlp(TEXT)) for name in sets}
    parses = parses or {"NumPy": doc_to_sentences(nlp(TEXT))}
    first, *others = parses.values()
    assert len(first) == 3 and all(other == first for other in others), parses
    print(f"{model} parsed with {' and '.join(parses)}", file=sys.stderr)
    print(*map(ascii, first), sep="\n")
