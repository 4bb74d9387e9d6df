"""Scores for `spacy train` and `spacy evaluate`. Tokens are aligned by their characters."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import attrgetter
from statistics import harmonic_mean
from typing import Any

from spacy.attrs import LEMMA, MORPH
from spacy.scorer import Scorer
from spacy.training import Example

from ..errors import MultipointerWarning
from ..scoring import Counts, Scores, load_convention, score
from ..tokens.conversion import doc_to_sentences
from ..tokens.storage.keys import find_records
from ..tokens.storage.records import read_columns
from ..tokens.words import Words
from ..trees import DependencyTree, Sentence
from ..trees.transforms.augmented import encode
from .gold import Gold, token_features, token_strings
from .references import reference_sentences


def score_trees(
    examples: Iterable[Example],
    *,
    dependencies: bool = True,
    constituents: bool = True,
    params: str = "proper.prm",
    punctuation: bool = True,
    **_: Any,
) -> dict[str, float | None]:
    """Return attachment scores, with or without punctuation, and bracket scores.

    Brackets are counted as by `discodop eval`, since EVALB would leave out each sentence in which a
    punctuation mark is mistagged.
    """
    convention = replace(load_convention(params), scorer="discodop")
    uas, las = map(attrgetter, ("uas", "las") if punctuation else ("uas_no_punct", "las_no_punct"))
    examples = list(examples)
    pairs = [(reference_sentences(eg), doc_to_sentences(eg.predicted)) for eg in examples]
    results: dict[str, float | None] = {}
    total = Scores.total(score(gold, predicted, convention) for gold, predicted in pairs)
    if dependencies:
        results |= {"dep_uas": _f1(uas(total)), "dep_las": _f1(las(total))}
        if not total.las.gold:
            _warn_unscored("dependencies", "heads and dependency labels")
    if constituents:
        augmented = Scores.total(
            score(_as_augmented(one), _as_augmented(two)) for one, two in pairs
        )
        results |= {
            "const_f1": _f1(total.brackets),
            "const_df1": _f1(total.discontinuous),
            "const_las": _f1(las(augmented)),
            "function_f1": _f1(total.function_brackets) if total.functions.gold else None,
        }
        if not total.exact.gold:
            _warn_unscored("constituents", f"trees. {_why_no_trees(examples)}")
    known = [value for key in ("dep_las", "const_las") if (value := results.get(key)) is not None]
    return results | {"joint_las": harmonic_mean(known) if known else None}


def score_tags(
    examples: Iterable[Example], *, lemmas: bool = False, morphology: bool = False, **_: Any
) -> dict[str, Any]:
    """Return the accuracy of tags, and of lemmas and features on words whose gold is known."""
    examples = list(examples)
    scores = Scorer.score_token_attr(examples, "tag") | Scorer.score_token_attr(examples, "pos")
    if lemmas or morphology:
        gold = Gold(Words([example.predicted for example in examples]), examples)
        if lemmas:
            scores["lemma_acc"] = _accuracy(gold, LEMMA, token_strings(gold.reference, LEMMA))
        if morphology:
            scores["morph_acc"] = _accuracy(gold, MORPH, token_features(gold.reference))
    return scores


def score_unaries(examples: Iterable[Example], **_: Any) -> dict[str, float | None]:
    """Return the F1 of the chains of phrases directly above words."""
    examples = list(examples)
    gold = Gold(Words([example.predicted for example in examples]), examples)
    chains, gold_chains = (
        read_columns(words, "unaries", {"labels": ""})["labels"]
        for words in (gold.words, gold.reference)
    )
    expected = ["" if match < 0 else gold_chains[match] for match in gold.matches.tolist()]
    found = [(one, other) for one, other in zip(chains, expected, strict=True) if one]
    counts = Counts(
        matched=sum(one == other for one, other in found),
        gold=sum(map(bool, gold_chains)),
        predicted=sum(other is not None for _, other in found),
    )
    return {"unary_f1": _f1(counts)}


def _accuracy(gold: Gold, attribute: int, expected: Sequence[str | None]) -> float | None:
    """Return an attribute's accuracy. A reference word that no token matches counts as wrong."""
    pairs = zip(gold.words.strings(attribute), gold.matches.tolist(), strict=True)
    n_right = sum(match >= 0 and value == expected[match] for value, match in pairs)
    n_known = sum(value is not None for value in expected)
    return n_right / n_known if n_known else None


def _f1(counts: Counts) -> float | None:
    return counts.f1 if counts.gold else None


def _as_augmented(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Return the sentences with their encoded constituent trees in place of dependencies."""
    encoded = []
    for sentence in sentences:
        arcs = sentence.tree and encode(sentence.tree)
        dependencies = DependencyTree(tuple(arcs.heads), tuple(arcs.labels)) if arcs else None
        encoded.append(replace(sentence, tree=None, dependencies=dependencies))
    return encoded


def _why_no_trees(examples: Sequence[Example]) -> str:
    references = [example.reference for example in examples]
    if len(Words(references).bounds) == len(references) + 1 and not any(
        map(find_records, references)
    ):
        return (
            "spaCy drops them when it cuts Docs into sentences, so leave out --gold-preproc "
            "(gold_preproc) and max_length. Otherwise the file has none"
        )
    return "A DocBin needs store_user_data=True to keep them"


def _warn_unscored(task: str, needed: str) -> None:
    message = f"The {task} are not scored: the references have no {needed}."
    warnings.warn(message, MultipointerWarning, stacklevel=3)
