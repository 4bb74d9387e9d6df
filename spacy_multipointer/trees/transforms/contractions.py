"""German contractions such as `im`, which are one token to spaCy and two words to UD."""

from dataclasses import replace

from ..dependencies import NO_HEAD, DependencyTree
from ..sentence import ExtraRow, Sentence, Word

_PREPOSITIONS = {
    "dem": "am=an beim=bei hinterm=hinter im=in überm=über unterm=unter vom=von vorm=vor zum=zu",
    "das": "ans=an aufs=auf durchs=durch fürs=für hinters=hinter ins=in übers=über ums=um "
    "unters=unter vors=vor",
    "der": "zur=zu",
}
CONTRACTIONS = {
    pair.partition("=")[0]: (pair.partition("=")[2], article)
    for article, pairs in _PREPOSITIONS.items()
    for pair in pairs.split()
}
"""Each one's preposition and article."""

# The article's relation, by the contraction's. Only UD has these names.
_ARTICLE_RELATIONS = {"case": "det", "mark": "det", "fixed": "fixed", "flat": "flat"}
_ARTICLE_FEATURES = ("Definite=Def", "PronType=Art")


def split_contractions(sentence: Sentence) -> Sentence:
    """Return the sentence with a parser's contractions as multiword tokens, and no constituents."""
    arcs = sentence.dependencies
    if arcs is None or arcs.confidences is None or sentence.extra_rows:
        return sentence
    is_split = list(map(_is_contraction, sentence.words, arcs.labels))
    if not any(is_split):
        return sentence
    places = [n + sum(is_split[:n]) for n in range(len(is_split))]
    words, heads, labels, ranges = [], [], [], []
    for n, word in enumerate(sentence.words):
        head = NO_HEAD if arcs.heads[n] == NO_HEAD else places[arcs.heads[n]]
        words += _parts(word) if is_split[n] else [word]
        heads.append(head)
        labels.append(arcs.labels[n])
        if is_split[n]:
            heads.append(head)
            labels.append(_ARTICLE_RELATIONS[arcs.labels[n]])
            misc = "_" if word.space_after else "SpaceAfter=No"
            columns = f"{places[n] + 1}-{places[n] + 2}", word.text, *"_" * 7, misc
            ranges.append(ExtraRow(places[n], columns))
    return replace(
        sentence,
        words=tuple(words),
        tree=None,
        dependencies=DependencyTree(tuple(heads), tuple(labels)),
        extra_rows=tuple(ranges),
    )


def _is_contraction(word: Word, relation: str) -> bool:
    is_known = word.tag == "APPRART" and word.text.lower() in CONTRACTIONS
    return is_known and relation in _ARTICLE_RELATIONS


def _parts(word: Word) -> list[Word]:
    """Return the preposition and the article, which takes the inflection."""
    preposition, article = CONTRACTIONS[word.text.lower()]
    text = preposition.capitalize() if word.text[0].isupper() else preposition
    features = word.morph and "|".join(sorted({*word.morph.split("|"), *_ARTICLE_FEATURES}))
    return [
        Word(text, "APPR", "ADP", word.lemma and preposition),
        Word(article, "ART", "DET", word.lemma and "der", features),
    ]
