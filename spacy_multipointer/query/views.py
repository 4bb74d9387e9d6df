"""The two views of a tree, with gaps and continuous, in which a pattern may count differently."""

from ..trees import Sentence
from ..trees.transforms.continuous import make_continuous
from ..trees.transforms.displacement import may_be_displaced
from .pattern import Matches, Pattern
from .tree_index import TreeIndex


def continuous_view(sentence: Sentence) -> Sentence:
    """Return the sentence with a continuous tree, or the same object if nothing moves."""
    return make_continuous(sentence) if may_be_displaced(sentence) else sentence


def describe_difference(pattern: Pattern, matches: Matches, continuous: TreeIndex) -> str | None:
    """Say how the pattern's count in the continuous tree differs from `matches`, if it does."""
    if (count := len(pattern.match(continuous))) == len(matches):
        return None
    return (
        f"`{pattern.text}` counts {len(matches)} in the tree as it is stored, but {count} in the "
        "continuous tree that plain brackets hold"
    )
