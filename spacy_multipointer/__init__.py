"""Dependency and discontinuous constituency parsing for spaCy.

The components need no import: `nlp.add_pipe("multipointer")`. The names below are all that is
public. Each is loaded on first use, so that the treebank tools start without spaCy.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .batch.batches import BatchParser
    from .draw.display import render
    from .errors import InputError, MultipointerError, MultipointerWarning
    from .measures.docs import measure
    from .query import PatternError
    from .scoring.evaluation import evaluate, paired_bootstrap
    from .tokens.conversion import doc_to_sentences, sentences_to_doc
    from .tokens.noun_chunks import enable_noun_chunks
    from .tokens.storage.index import tidy_records
    from .tokens.views.benepar import enable_benepar_extensions
    from .tokens.views.constituent import Constituent
    from .tokens.views.dependency import Dependency
    from .tokens.views.matcher import ConstituentMatcher
    from .treebanks import read_treebank, write_treebank
    from .trees import Sentence
    from .trees.discodop import from_discodop, to_discodop
    from .trees.transforms.empties import drop_empty
    from .trees.transforms.functions import drop_functions
    from .trees.transforms.heads import load_head_rules, mark_heads
    from .trees.transforms.punctuation import attach_punctuation, move_punctuation_to_root
    from .trees.transforms.traces import resolve_traces

_MODULES = {
    "BatchParser": "batch.batches",
    "Constituent": "tokens.views.constituent",
    "ConstituentMatcher": "tokens.views.matcher",
    "Dependency": "tokens.views.dependency",
    "InputError": "errors",
    "MultipointerError": "errors",
    "MultipointerWarning": "errors",
    "PatternError": "query",
    "Sentence": "trees",
    "attach_punctuation": "trees.transforms.punctuation",
    "doc_to_sentences": "tokens.conversion",
    "drop_empty": "trees.transforms.empties",
    "drop_functions": "trees.transforms.functions",
    "enable_benepar_extensions": "tokens.views.benepar",
    "enable_noun_chunks": "tokens.noun_chunks",
    "evaluate": "scoring.evaluation",
    "from_discodop": "trees.discodop",
    "load_head_rules": "trees.transforms.heads",
    "mark_heads": "trees.transforms.heads",
    "measure": "measures.docs",
    "move_punctuation_to_root": "trees.transforms.punctuation",
    "paired_bootstrap": "scoring.evaluation",
    "read_treebank": "treebanks",
    "render": "draw.display",
    "resolve_traces": "trees.transforms.traces",
    "sentences_to_doc": "tokens.conversion",
    "tidy_records": "tokens.storage.index",
    "to_discodop": "trees.discodop",
    "write_treebank": "treebanks",
}

__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


if "spacy.tokens" in sys.modules:
    # Registers the extensions, for a program that reads Docs without making a pipeline.
    import_module(f"{__name__}.tokens")
