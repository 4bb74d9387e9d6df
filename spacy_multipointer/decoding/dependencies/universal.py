"""What the guidelines of Universal Dependencies allow, as tables over a model's labels."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Ints

RELATIONS = frozenset(
    """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis
    punct reparandum root vocative xcomp""".split()  # noqa: SIM905
)
_NAMES = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
# The first tag is for a word whose part of speech is unknown.
TAGS = ("", *_NAMES.split())

# These relations take only certain parts of speech. The others take any but PUNCT.
_TAGS_OF = {
    "advmod": "ADJ ADV CCONJ DET PART SYM",
    "aux": "AUX",
    "case": "ADP ADV CCONJ INTJ NOUN PART SCONJ SYM VERB X",
    "cc": "ADP ADV CCONJ PART SCONJ SYM X",
    "cop": "AUX DET PRON SYM",
    "det": "DET PRON",
    "expl": "DET PART PRON",
    "fixed": " ".join(tag for tag in TAGS if tag not in ("PROPN", "PUNCT")),
    "mark": "ADP ADV CCONJ PART SCONJ SYM VERB X",
    "nummod": "NOUN NUM SYM",
    "punct": "PUNCT",
}
_UNDER_ANY = "conj goeswith punct reparandum"
# A function word may have only these dependents.
_DEPENDENTS_OF = {
    **dict.fromkeys(["case", "clf", "mark"], f"{_UNDER_ANY} advmod cc fixed obl"),
    **dict.fromkeys(["aux", "cop"], f"{_UNDER_ANY} cc fixed"),
    "cc": f"{_UNDER_ANY} fixed",
    "det": f"{_UNDER_ANY} advmod case cc clf compound det discourse fixed flat obl parataxis",
    "fixed": _UNDER_ANY,
    "goeswith": "",
    "punct": "punct",
}
_HEADS_OF_ORPHANS = "acl advcl ccomp conj csubj parataxis reparandum root"
_AFTER_THEIR_HEADS = "appos conj fixed flat goeswith"
_NOMINALS = "dislocated expl iobj nmod nsubj obj obl vocative"
_LEAST_SHARE = 0.8
NOUNS = np.array([tag in ("NOUN", "PRON", "PROPN") for tag in TAGS])


class Rules(NamedTuple):
    """Tables of what is allowed, whose last dimension runs over the labels."""

    by_tag: Flags
    """Whether a word with each part of speech may have the label."""
    by_head: Flags
    """Whether a head allows the label, indexed by whether it is a noun and by its own label."""
    follows_head: Flags
    roles: Ints
    """This is 1 for subjects, 2 for objects and otherwise 0. A head has at most one of each."""
    is_fixed: Flags
    is_punctuation: Flags


@lru_cache(maxsize=16)
def find_rules(labels: Sequence[str]) -> Rules | None:
    """Return the rules for these labels, the root's first, or `None` if they are not UD's."""
    bases = ["root", *(label.partition(":")[0] for label in labels[1:])]
    # A few may be a user's own. Stanford's dependencies share many names with UD, but lack `case`.
    is_mostly_ud = sum(base in RELATIONS for base in bases) >= _LEAST_SHARE * len(bases)
    if not is_mostly_ud or not {"nsubj", "case", "punct"}.issubset(bases):
        return None

    def among(names: str) -> Flags:
        listed = set(names.split())
        return np.array([base in listed for base in bases])

    others = " ".join(tag for tag in TAGS if tag != "PUNCT")
    allowed = [{"", *_TAGS_OF.get(base, others).split()} for base in bases]
    by_tag = np.array([[tag in own for own in allowed] for tag in TAGS])
    by_head = np.array([among(_DEPENDENTS_OF.get(base, " ".join(bases))) for base in bases])
    by_head &= among(_HEADS_OF_ORPHANS)[:, None] | ~among("orphan")
    under_nouns = by_head & ~(among(_NOMINALS)[:, None] & among("obl"))
    is_subject = among("nsubj csubj") & [not label.endswith(":outer") for label in labels]
    return Rules(
        by_tag,
        np.array([by_head, under_nouns]),
        among(_AFTER_THEIR_HEADS),
        is_subject + 2 * among("obj"),
        among("fixed"),
        among("punct"),
    )
