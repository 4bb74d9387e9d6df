"""How a corpus is read by patterns: where its heads come from, and which names are its own."""

from collections.abc import Sequence
from functools import cache
from os import PathLike
from typing import NamedTuple

from ..trees import Sentence
from ..trees.tags import short_tag
from ..trees.transforms.head_rules import TREEBANKS, HeadRules, load_head_rules

SAMPLE_SIZE = 50
"""The number of sentences from which a corpus's style is guessed."""
STORED = "stored"
"""In place of head rules, this asks for the heads that the trees have."""

# Universal tags that these treebanks also use as a label or tag, with another meaning.
_OWN_NAMES = {"ptb": ("INTJ", "SYM", "X"), "negra": ("ADV",), "alpino": ("ADJ",)}
# Rules that know a smaller share of the phrases' labels are for some other treebank.
_LEAST_KNOWN = 0.85

Rules = HeadRules | str | PathLike[str] | None


class TreebankStyle(NamedTuple):
    name: str | None = None
    """The built-in treebank that the corpus resembles."""
    rules: HeadRules = HeadRules({})
    keeps_heads: bool = True
    """Whether a tree's own heads, if it has any, come before the rules."""

    @property
    def own_names(self) -> Sequence[str]:
        return _OWN_NAMES.get(self.name or "", ())


def load_rules(rules: Rules) -> HeadRules | str | None:
    """Load the rules that a user has named. `None` and `STORED` are returned as they are."""
    if rules is None or rules == STORED or isinstance(rules, HeadRules):
        return rules
    return load_head_rules(rules)


def guess_style(sentences: Sequence[Sentence], rules: Rules = None) -> TreebankStyle:
    """Return the style of the built-in treebank that has most of these labels and tags.

    Only some formats store heads, so heads come from rules in all formats alike. Stored heads are
    used if they are asked for, or if no built-in rules fit.
    """
    trees = [sentence.tree for sentence in sentences if sentence.tree]
    labels = [tree.nodes[phrase].label.upper() for tree in trees for phrase in tree.phrases]
    tags = [(short_tag(word.tag) or "").upper() for s in sentences for word in s.words]
    name = max(TREEBANKS, key=lambda name: sum(map(_known_names(name).__contains__, labels + tags)))
    best = load_head_rules(name)
    n_known = sum(label in best.by_label for label in labels)
    fits = bool(trees) and n_known >= _LEAST_KNOWN * len(labels)
    if isinstance(asked := load_rules(rules), HeadRules):
        return TreebankStyle(name if fits else None, asked, keeps_heads=False)
    return TreebankStyle(name if fits else None, best, keeps_heads=asked == STORED or not fits)


@cache
def _known_names(treebank: str) -> frozenset[str]:
    by_label = load_head_rules(treebank).by_label
    symbols = (symbol for rules in by_label.values() for rule in rules for symbol in rule.symbols)
    return frozenset((*by_label, *symbols))
