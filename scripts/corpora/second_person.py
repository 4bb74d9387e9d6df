"""German sentences with `du` and `ihr`, made from those with other subjects.

The treebanks are news and reviews, which hardly ever address anyone.
"""

from collections.abc import Iterator, Mapping, Sequence

from spacy_multipointer.trees import Sentence, Word

from .editing import capitalized, dependents, select, subtree, with_word

_LONGEST_SENTENCE = 25
_SUBJECTS = {"ich": "du", "er": "du", "man": "du", "wir": "ihr"}
# These would have to change with the subject.
_REFLEXIVES = frozenset(("mich", "mir", "sich", "uns"))
_IRREGULAR = {"bin": "bist", "ist": "bist", "hat": "hast", "wird": "wirst", "sind": "seid"}
_SIBILANTS = ("s", "ß", "x", "z")


def in_second_person(sentences: Sequence[Sentence]) -> Iterator[Sentence]:
    """Yield a changed copy of each sentence that lends itself. They must have UD and features."""
    thirds = {
        word.lemma: word.text.lower()
        for sentence in sentences
        for word in sentence.words
        if {"Mood=Ind", "Number=Sing", "Person=3", "Tense=Pres"} <= _features(word)
        and not word.text.endswith("e")
    }
    for sentence in sentences:
        if len(sentence.words) <= _LONGEST_SENTENCE:
            changed = (_addressed(sentence, n, thirds) for n in range(len(sentence.words)))
            if first := next(filter(None, changed), None):
                yield first


def _addressed(
    sentence: Sentence, subject: int, thirds: Mapping[str | None, str]
) -> Sentence | None:
    arcs, words = sentence.dependencies, sentence.words
    assert arcs is not None
    is_name = words[subject].pos == "PROPN" and "Number=Sing" in _features(words[subject])
    pronoun = "du" if is_name else _SUBJECTS.get(words[subject].text.lower())
    head = arcs.heads[subject]
    if (
        not pronoun
        or not arcs.labels[subject].startswith("nsubj")
        or dependents(arcs, head, "conj")
    ):
        return None
    verbs = [head, *dependents(arcs, head, "aux", "aux:pass", "cop")]
    finite = [verb for verb in verbs if "VerbForm=Fin" in _features(words[verb])]
    if len(finite) != 1 or any(word.text in _REFLEXIVES for word in words):
        return None
    verb, number = words[finite[0]], "Number=Sing" if pronoun == "du" else "Number=Plur"
    if number not in _features(verb) or not verb.text.islower():
        return None
    if not (text := _singular(verb, thirds) if pronoun == "du" else _plural(verb)):
        return None
    features = {f for f in _features(verb) if not f.startswith("Person=")} | {"Person=2"}
    sentence = with_word(sentence, finite[0], text=text, morph="|".join(sorted(features)))
    morph = f"Case=Nom|{number}|Person=2|PronType=Prs"
    own = Word(pronoun, words[subject].tag and "PPER", "PRON", pronoun, morph)
    sentence = with_word(sentence, subject, **own._asdict())
    dropped = set(subtree(arcs, subject)) - {subject}
    return capitalized(select(sentence, [n for n in range(len(words)) if n not in dropped]))


def _singular(verb: Word, thirds: Mapping[str | None, str]) -> str | None:
    """The second person has the stem of the third, so that of the first will not do."""
    text, features = verb.text, _features(verb)
    if not {"Mood=Ind", "Tense=Pres"} <= features:
        return text + ("est" if text.endswith((*_SIBILANTS, "d", "t")) else "st")
    if text.endswith("e") and not (text := thirds.get(verb.lemma, "")):
        return None
    if text in _IRREGULAR:
        return _IRREGULAR[text]
    # In `hält`, the final letter belongs to the stem.
    is_stem = (verb.lemma or "").endswith("ten") and not text.endswith("et")
    stem = text if is_stem else text.removesuffix("t")
    return stem + ("t" if stem.endswith(_SIBILANTS) else "st")


def _plural(verb: Word) -> str | None:
    if not verb.text.endswith("en"):
        return _IRREGULAR.get(verb.text)
    stem = verb.text.removesuffix("en")
    return stem + ("et" if stem.endswith(("d", "t", "chn", "ffn", "gn")) else "t")


def _features(word: Word) -> set[str]:
    return set((word.morph or "").split("|"))
