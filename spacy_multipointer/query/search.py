"""Patterns run over a corpus, with warnings about what could make their counts mislead."""

import warnings
from collections.abc import Callable, Sequence

from ..errors import InputError, MultipointerWarning
from ..trees import Sentence, count_gaps
from ..trees.transforms.punctuation import attach_punctuation
from .absences import Absences
from .pattern import Matches, Pattern
from .report import Hit
from .tree_index import SearchLimitError, TreeIndex
from .treebank_style import Rules, guess_style
from .views import continuous_view, describe_difference

# These treebanks mark their heads by functions, and their rules are only a fallback.
_WITH_HEAD_FUNCTIONS = ("alpino", "negra")


def _warn(message: str) -> None:
    warnings.warn(message, MultipointerWarning, stacklevel=3)


class Search:
    """Call it on each sentence, and then call `finish`.

    `sample` is the start of the corpus. `continuous` says whether the caller gives continuous
    trees; if it is `None`, a warning tells of each pattern that would count otherwise in those.
    `attributes` are read from the matches, beside those that the patterns read. `warn` takes each
    warning's text.
    """

    def __init__(
        self,
        patterns: Sequence[Pattern],
        sample: Sequence[Hit],
        *,
        continuous: bool | None,
        head_rules: Rules,
        attributes: Sequence[str] = (),
        warn: Callable[[str], None] = _warn,
    ) -> None:
        self._patterns, self._warn = patterns, warn
        self._style = guess_style([hit.sentence for hit in sample], head_rules)
        self._absences = [Absences(each.terms, [*each.layers, *attributes]) for each in patterns]
        self._compared = {each for each in patterns if continuous is None and not each.uses_gaps}
        if any(pattern.uses_gaps for pattern in patterns):
            _warn_about_gaps(sample, bool(continuous), warn)
        if self._style.name in _WITH_HEAD_FUNCTIONS and any(p.uses_heads for p in patterns):
            _warn_if_no_functions(sample, warn)

    def __call__(self, hit: Hit, continuous: Sentence | None = None) -> list[Matches]:
        """Return each pattern's matches. Give the `continuous` sentence if it is at hand."""
        index = TreeIndex(hit.sentence, self._style)
        try:
            found = [pattern.match(index) for pattern in self._patterns]
            if self._compared:
                self._compare_views(hit, found, continuous or continuous_view(hit.sentence))
        except SearchLimitError as error:
            raise InputError(f"sentence {hit.number}: {error}", hit.source) from None
        for absences, matches in zip(self._absences, found, strict=True):
            absences.see(index, has_matches=bool(matches))
        return found

    def finish(self) -> None:
        """Warn of the names and layers that the patterns have asked for in vain."""
        for message in dict.fromkeys(m for each in self._absences for m in each.describe()):
            self._warn(message)

    def _compare_views(self, hit: Hit, found: Sequence[Matches], continuous: Sentence) -> None:
        if continuous is hit.sentence:
            return
        index = TreeIndex(continuous, self._style)
        for pattern, matches in zip(self._patterns, found, strict=True):
            if pattern in self._compared and (how := describe_difference(pattern, matches, index)):
                self._compared.remove(pattern)
                remedy = "choose with --continuous, as for Tregex's patterns, or --no-continuous"
                self._warn(f"{hit.source}: in sentence {hit.number}, {how}: {remedy}")


def _warn_about_gaps(
    sample: Sequence[Hit], is_continuous: bool, warn: Callable[[str], None]
) -> None:
    if is_continuous:
        warn("a pattern asks about gaps, and --continuous has removed them all")
        return
    for hit in sample:
        if _n_gaps(attach_punctuation(hit.sentence)) < _n_gaps(hit.sentence):
            warn(
                f"{hit.source}: punctuation makes a gap in sentence {hit.number}: to find only the "
                "gaps that words make, add --punctuation attach"
            )
            return


def _n_gaps(sentence: Sentence) -> int:
    return sum(map(count_gaps, sentence.tree.yields)) if sentence.tree else 0


def _warn_if_no_functions(sample: Sequence[Hit], warn: Callable[[str], None]) -> None:
    trees = (hit.sentence.tree for hit in sample)
    if not any(node.function for tree in trees if tree for node in tree.nodes):
        warn(
            "the input has no functions, such as hd, so its heads are guessed by rules, and may "
            "differ from those in a format that keeps functions"
        )
