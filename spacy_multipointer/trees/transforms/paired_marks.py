"""Which brackets and quotation marks of a sentence belong together."""

from collections.abc import Sequence

from .. import Word

BRACKETS = dict(zip("([{（【「『《", ")]}）】」』》", strict=True))
# The marks that can close each quotation mark. Languages differ: “…”, „…“, „…”, «…» and »…«.
_QUOTES = {
    '"': ('"', "”"),
    "“": ("”", '"'),
    "„": ("“", "”", '"'),
    "”": ("”",),
    "``": ("''", '"'),
    ",,": ("''", '"', "”"),
    "«": ("»",),
    "»": ("«",),
    "'": ("'", "’"),
    "`": ("'", "’"),
    "‘": ("’", "'"),
    "‚": ("‘", "’"),
    "‹": ("›",),
    "›": ("‹",),
}
_CLOSERS = {opening: (closing,) for opening, closing in BRACKETS.items()} | _QUOTES
PAIRED_MARKS = frozenset(_CLOSERS).union(*_CLOSERS.values())
_OPENING_TAG, _CLOSING_TAG, _POSSESSIVE_TAG = "``", "''", "POS"


def find_pairs(words: Sequence[Word]) -> list[tuple[int, int]]:
    """Return the positions of each opening mark and its closing mark, outer pairs first.

    Pairs never cross each other. A mark whose partner is not in the sentence is left out.
    """
    pairs, waiting = [], list[int]()
    for position, word in enumerate(words):
        if word.text not in PAIRED_MARKS or word.is_empty or word.tag == _POSSESSIVE_TAG:
            continue
        can_open, can_close = _directions(words, position)
        partners = (n for n in reversed(waiting) if word.text in _CLOSERS[words[n].text])
        if can_close and (partner := next(partners, None)) is not None:
            pairs.append((partner, position))
            del waiting[waiting.index(partner) :]
        elif can_open and word.text in _CLOSERS:
            waiting.append(position)
    return sorted(pairs)


def _directions(words: Sequence[Word], position: int) -> tuple[bool, bool]:
    """Return whether a mark can open a pair, and whether it can close one.

    A quotation can begin in an earlier sentence, so straight marks do not simply take turns.
    """
    word = words[position]
    if word.text not in _QUOTES or position == 0:
        return True, True
    has_space_before = words[position - 1].space_after
    if has_space_before != word.space_after and position < len(words) - 1:
        return has_space_before, word.space_after
    return word.tag != _CLOSING_TAG, word.tag != _OPENING_TAG
