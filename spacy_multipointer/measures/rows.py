"""A stream of sentences as the rows of a table, in constant memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, groupby, islice
from typing import Any, Literal

from ..errors import MultipointerError
from ..query import Pattern
from ..query.documents import with_distinct_documents
from ..query.report import Hit, document_columns
from ..query.search import Search
from ..query.treebank_style import SAMPLE_SIZE, Rules
from ..query.views import continuous_view
from ..trees import Sentence
from ..trees.transforms.empties import drop_empty
from .shape import find_content
from .totals import COLUMNS, Totals

Unit = Literal["document", "sentence"]

_SENTENCE_COLUMNS = ("sentence", "id", "text")
_RESERVED = ("document", "document_key", "key", *_SENTENCE_COLUMNS, *COLUMNS)
# The German or the Chinese treebanks have these tags too.
_SHARED_TAGS = frozenset(("CC", "CD", "DT", "FW", "JJ", "NN"))
_PENN_TAGS = _SHARED_TAGS.union(
    ("EX", "IN", "JJR", "JJS", "LS", "MD", "NNP", "NNPS", "NNS", "PDT", "POS", "PRP", "PRP$", "RB"),
    ("RBR", "RBS", "RP", "SYM", "TO", "UH", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "WDT", "WP"),
    ("WP$", "WRB", "$", "#", "ADD", "AFX", "GW", "XX"),
)
_LEAST_PENN_SHARE = 0.75


def measure_hits(
    hits: Iterable[Hit],
    by: Unit,
    patterns: Mapping[str, Pattern],
    *,
    continuous: bool | None = None,
    head_rules: Rules = None,
) -> Iterator[dict[str, Any]]:
    """Yield a row for each run of sentences with the same document, or for each sentence.

    The patterns see the trees as `search` does with the same `continuous` and `head_rules`. A
    sentence without words is not counted, but gives its document a row.
    """
    if taken := [name for name in patterns if name in _RESERVED]:
        raise MultipointerError(f"the table already has a column {taken[0]}: rename that pattern")
    hits, names, is_english = with_distinct_documents(hits), list(patterns), True
    sample = list(islice(hits, SAMPLE_SIZE))
    search = Search([*patterns.values()], sample, continuous=continuous, head_rules=head_rules)

    def add(hit: Hit, totals: Totals) -> None:
        stored = hit.sentence
        sentence = drop_empty(stored) if any(word.is_empty for word in stored.words) else stored
        if not sentence.words:
            return
        view, n_matches = continuous_view(sentence), []
        if patterns:
            own = view if sentence is stored else continuous_view(stored)
            n_matches = list(
                map(len, search(hit._replace(sentence=own) if continuous else hit, own))
            )
        totals.add(sentence, view, n_matches)

    for document, group in groupby(chain(sample, hits), lambda hit: hit.document):
        first = list(islice(group, SAMPLE_SIZE))
        is_english = _is_english([hit.sentence for hit in first], in_doubt=is_english)
        own_hits = chain(first, group)  # noqa: B031
        columns = document_columns(document, (*_RESERVED, *names))
        if by == "document":
            totals = Totals(names, is_english=is_english)
            for hit in own_hits:
                add(hit, totals)
            yield columns | totals.measures()
            continue
        for number, hit in enumerate((hit for hit in own_hits if hit.sentence.words), start=1):
            add(hit, totals := Totals(names, is_english=is_english))
            place = {"sentence": number, "id": hit.sentence.id}
            yield columns | place | totals.measures() | {"text": hit.sentence.text}
    search.finish()


def _is_english(sentences: Sequence[Sentence], *, in_doubt: bool) -> bool:
    """Return whether the tags are the Penn Treebank's, or `in_doubt` if they do not tell."""
    words = [word for sentence in sentences for word in sentence.words if not word.is_empty]
    tags = [word.tag for word in compress(words, find_content(words))]
    if _SHARED_TAGS.issuperset(tags):
        return in_doubt
    return sum(map(_PENN_TAGS.__contains__, tags)) >= _LEAST_PENN_SHARE * len(tags)
