"""From a network's scores to both trees of each sentence, which keep its constraints and agree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..trees import Tree
from ..trees.constraints import Constraints
from ..trees.transforms.augmented import AugmentedTree, decode, encode_table
from ..trees.transforms.imposing import impose
from .agreement.conventions import Costs
from .agreement.reconciling import reconcile
from .alternatives import Alternatives, find_alternatives
from .arrays import Flags, Floats, Ints
from .constraints import constrain_dependencies, constrain_phrases, with_likeliest_punctuation
from .dependencies.decoder import Dependencies, DependencyDraft
from .dependencies.universal import Rules
from .layout import Layout
from .pairs import join_pairs
from .phrases import Phrases
from .readings import PhraseDecoder
from .search.constrained import KeepingArcs
from .search.trees import TreeDecoder
from .selection import Selection

# A conflict with what is given counts this many times, so that the other tree follows.
_GIVEN_WEIGHT = 4.0


class Request(NamedTuple):
    """What is known of a batch's words besides their scores, and what is wanted."""

    layout: Layout
    spaces: Flags
    """Whether a space follows each word."""
    universal_tags: Ints
    """Each word's index in `TAGS`."""
    constraints: Mapping[int, Constraints]
    """Those of each sentence that has any, by its first word. None is cut in parts."""
    n_best: int


class Analysis(NamedTuple):
    """A batch's trees. Those of a task that the parser lacks are `None`."""

    dependencies: Dependencies | None
    phrases: Phrases | None
    alternatives: list[Alternatives] | None
    """Each sentence's next best constituent trees, if more than one is wanted."""


@dataclass(frozen=True)
class JointDecoder:
    """Decodes the tasks that it has a search or a decoder for, with the parser's `labels`."""

    labels: Mapping[str, Sequence[str]]
    search: TreeDecoder | None
    rules: Rules | None
    link: str
    """The relation that joins the parts of an over-long sentence."""
    phrase_decoder: PhraseDecoder | None
    paired_marks: bool
    costs: Costs | None
    """Those of the model's conventions, if the trees are to agree."""

    def __call__(self, scores: Mapping[str, Any], request: Request) -> Analysis:
        """Return the analysis of a batch, given the network's scores for each task."""
        layout, search = request.layout, self.search
        if request.constraints:
            scores, layout = self._constrain(scores, request)
            search = search and KeepingArcs(search)
        draft = phrases = alternatives = None
        if search is not None:
            tags = request.universal_tags
            draft = DependencyDraft(scores["dependencies"], layout, search, self.rules, tags)
        if self.phrase_decoder is not None:
            scores = {name: own for name, own in scores.items() if name != "dependencies"}
            phrases = self.phrase_decoder(scores, layout)
            if draft is not None and self.costs is not None:
                decoder, weights = self.phrase_decoder, _weights(request)
                phrases = reconcile(scores, draft, phrases, decoder, self.costs, weights)
            phrases = phrases._replace(arcs=self._finish(phrases.arcs, request))
            if request.n_best > 1:
                alternatives = self._find_alternatives(scores, layout, phrases, request)
        if draft is None:
            return Analysis(None, phrases, alternatives)
        link = self.labels["dependencies"].index(self.link)
        return Analysis(draft.finish(link), phrases, alternatives)

    def _constrain(
        self, scores: Mapping[str, Any], request: Request
    ) -> tuple[Mapping[str, Any], Layout]:
        """Return a copy of the scores that obeys the constraints, and its layout."""
        firsts = [first for first, _ in request.layout.parts]
        selection, fixed = Selection(scores, request.layout, firsts), set()
        for first, own in request.constraints.items():
            sentence = firsts.index(first)
            if self.search is not None:
                constrain_dependencies(selection, sentence, own, self.labels["dependencies"])
            if self.phrase_decoder is None:
                continue
            fitted = with_likeliest_punctuation(selection, sentence, own)
            constrain_phrases(selection, sentence, fitted, self.labels)
            spans = ((words[0], words[-1] + 1, len(words)) for words, *_ in fitted.phrases)
            fixed |= {(first + start, first + end) for start, end, n in spans if end - start == n}
        return selection.scores, request.layout._replace(fixed_spans=fixed)

    def _finish(self, arcs: AugmentedTree, request: Request) -> AugmentedTree:
        """Keep paired marks together, and impose the constraints that the scores could not."""
        if self.paired_marks:
            arcs = join_pairs(arcs, request.layout, request.spaces)
        for first, own in request.constraints.items():
            if own.phrases or own.absent_phrases or own.functions:
                end = int(request.layout.part_firsts.searchsorted(first, side="right"))
                marks = request.layout.is_punctuation[first:end].nonzero()[0].tolist()
                tree = impose(decode(arcs.part(first, end)), own, marks)
                arcs = _with_tree(arcs, slice(first, end), tree)
        return arcs

    def _find_alternatives(
        self, scores: Mapping[str, Any], layout: Layout, phrases: Phrases, request: Request
    ) -> list[Alternatives]:
        assert self.phrase_decoder is not None
        found: list[Alternatives] = []
        for first, end in pairwise(
            [*np.unique(layout.sentence_firsts).tolist(), len(layout.texts)]
        ):
            if layout.part_firsts[end - 1] != first:
                found.append([])
                continue
            sentence = Selection(scores, layout, [first])
            own = request._replace(
                layout=sentence.layout,
                spaces=request.spaces[first:end],
                constraints={0: request.constraints[first]} if first in request.constraints else {},
            )
            parse, finish = phrases.arcs.part(first, end), partial(self._finish, request=own)
            count = request.n_best - 1
            found.append(find_alternatives(sentence, parse, count, self.phrase_decoder, finish))
        return found


def _weights(request: Request) -> Floats:
    weights = np.ones(len(request.spaces))
    for first, own in request.constraints.items():
        words = {*own.heads, *own.relations, *(w for phrase in own.phrases for w in phrase.words)}
        weights[[first + word for word in words]] = _GIVEN_WEIGHT
    return weights


def _with_tree(arcs: AugmentedTree, words: slice, tree: Tree) -> AugmentedTree:
    """Put one sentence's tree into a batch's columns, and add those that it needs."""
    columns: list[Any] = list(arcs)
    for number, values in enumerate(encode_table(tree.table(), None)):
        if columns[number] is None and any(values):  # type: ignore[arg-type]
            is_confidence = arcs._fields[number].endswith("confidences")
            columns[number] = [None if is_confidence else ""] * len(arcs.heads)
        if columns[number] is not None:
            columns[number][words] = values
    return AugmentedTree(*columns)
