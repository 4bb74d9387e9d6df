"""What a treebank holds, and what in it would get in the way of training."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ..trees import NO_HEAD, Sentence
from ..trees.transforms.augmented import encode
from ..trees.transforms.head_rules import TREEBANKS
from ..trees.transforms.heads import HeadRules, choose_heads, load_head_rules, mark_heads
from ..trees.transforms.punctuation import attach_punctuation
from .split_files import SplitFiles, describe

Report = dict[str, Any]

LABEL_KINDS = ("categories", "encoded_labels", "unary_chains", "dependency_labels", "tags")

_SAMPLE_SIZE = 500


def make_report(
    train: SplitFiles, dev: SplitFiles | None, *, head_rules: str | None, rare_below: int = 5
) -> Report:
    """Return the splits' counts and problems, as `multipointer inspect --json` prints them."""
    head_rules = head_rules or _best_head_rules(train.sentences)
    rules = load_head_rules(head_rules)
    report: Report = {"head_rules": head_rules, "train": _report_on(train, rules)}
    if dev is not None:
        report["dev"] = _report_on(dev, rules)
        seen = set(map(_texts, train.sentences))
        report["dev_sentences_in_train"] = sum(_texts(s) in seen for s in dev.sentences)
    known, held_out = report["train"]["labels"], report["dev" if dev else "train"]["labels"]
    return report | {
        "rare_below": rare_below,
        "rare_labels": {
            kind: [label for label, count in reversed(counts.items()) if count < rare_below]
            for kind, counts in known.items()
        },
        "unseen_labels": {
            kind: [label for label in counts if label not in known[kind]]
            for kind, counts in held_out.items()
        },
    }


def _texts(sentence: Sentence) -> tuple[str, ...]:
    return tuple(word.text for word in sentence.words)


def _report_on(files: SplitFiles, rules: HeadRules) -> Report:
    """Count one split as training sees it, with punctuation attached and heads marked."""
    sentences = [mark_heads(attach_punctuation(s), rules) for s in files.sentences]
    trees = [sentence.tree for sentence in sentences if sentence.tree]
    arcs = [sentence.dependencies for sentence in sentences if sentence.dependencies]
    labels: dict[str, Counter[str]] = {kind: Counter() for kind in LABEL_KINDS}
    for sentence in sentences:
        for kind, values in zip(LABEL_KINDS, _labels(sentence), strict=True):
            labels[kind].update(filter(None, values))
    n_gaps = sum(tree.has_gap(phrase) for tree in trees for phrase in tree.phrases)
    return {
        "sentences": len(sentences),
        "words": sum(len(sentence.words) for sentence in sentences),
        "longest": max((len(sentence.words) for sentence in sentences), default=0),
        "with_constituents": len(trees),
        "with_dependencies": len(arcs),
        "with_both": sum(bool(s.tree and s.dependencies) for s in sentences),
        "with_empty_elements": files.n_with_empties,
        "discontinuous": sum(tree.is_discontinuous for tree in trees),
        "gaps_per_word": n_gaps / max(1, sum(tree.n_words for tree in trees)),
        "non_projective": sum(not tree.is_projective for tree in arcs),
        "several_roots": sum(tree.heads.count(NO_HEAD) > 1 for tree in arcs),
        "labels": {kind: dict(counts.most_common()) for kind, counts in labels.items()},
        **_head_misses(sentences, rules),
        "disagreements": files.disagreements,
    }


def _best_head_rules(sentences: Sequence[Sentence]) -> str:
    """Name the built-in rules that know the most phrases and miss the fewest heads."""
    with_trees = [sentence for sentence in sentences if sentence.tree]
    sample = with_trees[:: len(with_trees) // _SAMPLE_SIZE + 1]

    def fit(name: str) -> int:
        rules = load_head_rules(name)
        choices = (choice for sentence in sample for choice in _choices(sentence, rules))
        return sum((label.upper() in rules.by_label) - is_miss for label, is_miss in choices)

    return max(TREEBANKS, key=fit)


def _labels(sentence: Sentence) -> list[Sequence[str | None]]:
    tree, arcs = sentence.tree, sentence.dependencies
    encoded = encode(tree) if tree else None
    return [
        [tree.nodes[phrase].label for phrase in tree.phrases] if tree else (),
        encoded.labels if encoded else (),
        encoded.unaries or () if encoded else (),
        arcs.labels if arcs else (),
        [word.tag or word.pos for word in sentence.words],
    ]


def _head_misses(sentences: Sequence[Sentence], rules: HeadRules) -> Report:
    n_choices = 0
    misses: dict[str, dict[str, Any]] = {}
    for number, sentence in enumerate(sentences, start=1):
        for label, is_miss in _choices(sentence, rules):
            n_choices += 1
            if is_miss:
                first = {"count": 0, "example": describe(sentence, number)}
                misses.setdefault(label, first)["count"] += 1
    ordered = sorted(misses.items(), key=lambda item: -item[1]["count"])
    return {"head_choices": n_choices, "head_misses": dict(ordered)}


def _choices(sentence: Sentence, rules: HeadRules) -> Iterator[tuple[str, bool]]:
    """Yield the label of each phrase with several candidate heads, and whether the rules missed."""
    if tree := sentence.tree:
        for phrase, _, reason in choose_heads(sentence.words, tree, rules):
            if phrase != tree.root and reason != "only child":
                yield tree.nodes[phrase].label, reason == "fallback"
