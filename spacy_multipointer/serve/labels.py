"""The labels that a model or a corpus uses, and what they mean."""

from collections import defaultdict
from collections.abc import Iterable

from spacy.glossary import GLOSSARY
from spacy.language import Language

from ..tokens.glossary import explain_parts
from ..trees import ROOT_LABEL, Sentence
from ..trees.transforms.augmented import split_chain, split_label

Labels = dict[str, set[str]]
"""The values of each field, such as `function` or `tag`."""

# The field whose values stand in each of the components' columns of labels.
_FIELDS = {"dependencies": "relation", "tags": "tag", "pos": "pos"}
_CHAINED_FIELDS = {
    **dict.fromkeys(("constituents", "phrases", "word_phrases", "labels"), "label"),
    **dict.fromkeys(("functions", "head_functions"), "function"),
}
# spaCy explains the first as a chunk, which is only the conjunction, and the other for Chinese too.
_MEANINGS = {"SBAR": "subordinate clause", "JJ": "adjective"}


def model_labels(pipeline: Language) -> Labels:
    """Return the labels that a trained pipeline can give."""
    labels: Labels = defaultdict(set)
    for _, component in pipeline.pipeline:
        columns = getattr(component, "label_data", None)
        for column, values in columns.items() if isinstance(columns, dict) else ():
            if column in _FIELDS:
                labels[_FIELDS[column]].update(values)
            elif column in _CHAINED_FIELDS:
                chains = (split_chain(split_label(value)[0]) for value in values)
                labels[_CHAINED_FIELDS[column]].update(*chains)
    return labels


def add_labels(labels: Labels, sentence: Sentence) -> None:
    """Add the labels that a sentence uses."""
    nodes = sentence.tree.nodes if sentence.tree else ()
    labels["label"].update(node.label for node in nodes)
    labels["function"].update(node.function or "" for node in nodes)
    labels["tag"].update(word.tag or "" for word in sentence.words)
    labels["pos"].update(word.pos or "" for word in sentence.words)
    labels["relation"].update(sentence.dependencies.labels if sentence.dependencies else ())


def explain_all(sources: Iterable[Labels]) -> dict[str, list[tuple[str, str | None]]]:
    """Return each field's values in order, with their meanings."""
    joined: Labels = defaultdict(set)
    for labels in sources:
        for field, values in labels.items():
            joined[field] |= values - {"", ROOT_LABEL, "root"}
    return {
        field: [(value, explain(field, value)) for value in sorted(values)]
        for field, values in joined.items()
    }


def explain(field: str, value: str) -> str | None:
    """Return the meaning of a field's value, if it is known."""
    if value.upper() == ROOT_LABEL:
        return None
    if value in _MEANINGS:
        return _MEANINGS[value]
    if field == "function":
        # `LOC` and `CD` are also a kind of entity and a tag, which the glossary puts first.
        return explain_parts(value) or GLOSSARY.get(value.lower()) or GLOSSARY.get(value)
    return GLOSSARY.get(value) or explain_parts(value)
