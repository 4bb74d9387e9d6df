"""Universal Dependencies of other treebanks, in the conventions of German GSD."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from spacy_multipointer.trees import NO_HEAD, DependencyTree, Sentence, Word

RELATIONS = frozenset(
    re.findall(
        r"\S+",
        """acl advcl advmod amod appos aux aux:pass case cc ccomp compound compound:prt conj cop
        csubj dep det det:poss discourse expl fixed flat mark nmod nsubj nsubj:pass nummod obj obl
        obl:agent obl:arg parataxis punct root vocative xcomp""",
    )
)
# Any other subtype that GSD lacks is cut off.
_RENAMED = {"iobj": "obl:arg", "expl:pv": "obj"}
# Dutch has `fixed` for any idiom, and `parataxis` where German has a reported clause as `ccomp`.
_UNLIKE_GERMAN = ("fixed", "parataxis", "dep")
_NOMINALS = ("NOUN", "PROPN", "PRON", "DET", "NUM", "SYM")
_VERBS = ("VERB", "AUX")
_COMPARING = ("als", "wie", "dan")
_COMPARED = ("conj", "advcl", "acl", "xcomp", "nmod", "obl")
_SUBJECTS = ("nsubj", "nsubj:pass", "csubj")
_RARE_FEATURES = ("Abbr", "AdpType", "ExtPos", "Foreign", "Typo")
_ADJECTIVE_ENDINGS = ("ig", "lich", "isch", "bar", "sam", "haft", "los", "voll", "iv", "ell", "end")


class _Arcs:
    """A sentence that is being changed, whose relations start as near to GSD's as their names."""

    def __init__(self, sentence: Sentence) -> None:
        assert sentence.dependencies is not None
        self.sentence = sentence
        self.words = [word._replace(enhanced=None, misc=None) for word in sentence.words]
        self.heads = sentence.dependencies.heads
        self.old = sentence.dependencies.labels
        renamed = (_RENAMED.get(label, label) for label in self.old)
        self.labels = [x if x in RELATIONS else x.partition(":")[0] for x in renamed]

    def below(self, head: int, *labels: str) -> list[int]:
        return [n for n, own in enumerate(self.heads) if own == head and self.labels[n] in labels]

    def head_pos(self, word: int) -> str | None:
        return None if self.heads[word] == NO_HEAD else self.words[self.heads[word]].pos

    def change(self, word: int, label: str, pos: str | None = None) -> None:
        self.labels[word] = label
        self.words[word] = self.words[word]._replace(pos=pos or self.words[word].pos)

    def finish(self) -> Sentence | None:
        """`None` if a relation has no counterpart."""
        if not RELATIONS.issuperset(self.labels):
            return None
        arcs = DependencyTree(self.heads, tuple(self.labels))
        return replace(self.sentence, words=tuple(self.words), dependencies=arcs, comments=())


def usual_tags(sentences: Iterable[Sentence]) -> dict[str, str | None]:
    """Each word's most frequent tag, by its text in lower case."""
    counts: dict[str, Counter[str | None]] = defaultdict(Counter)
    for word in (word for sentence in sentences for word in sentence.words):
        counts[word.text.lower()][word.tag] += 1
    return {text: tags.most_common(1)[0][0] for text, tags in counts.items()}


def from_gsd(sentence: Sentence) -> Sentence | None:
    """Without its rarest relations and features, and with TIGER's name for one tag."""
    arcs = _Arcs(sentence)
    arcs.words = [
        word._replace(
            tag="PROAV" if word.tag == "PAV" else word.tag, morph=_bundle(_features(word))
        )
        for word in arcs.words
    ]
    return arcs.finish()


def from_pud(sentence: Sentence, stts_tags: Mapping[str, str | None]) -> Sentence | None:
    """Its own fine tags are English ones, and are left out."""
    arcs = _Arcs(sentence)
    for n, word in enumerate(arcs.words):
        head, label = arcs.heads[n], arcs.labels[n]
        if label == "expl" and not arcs.below(head, *_SUBJECTS, "aux:pass", "xcomp", "ccomp"):
            arcs.change(n, "nsubj")
        elif label == "nummod" and head < n:
            arcs.change(n, "nmod")
        elif label == "mark" and word.lemma == "um":
            arcs.change(n, label, "ADP")
        elif word.pos == "ADV" and _is_adjective(word, stts_tags):
            arcs.change(n, label, "ADJ")
    _relabel_nominals(arcs)
    if any(_is_false_conjunction(arcs, n) for n in range(len(arcs.words))):
        return None
    pairs = zip(arcs.words, arcs.labels, strict=True)
    arcs.words = [w._replace(tag=None, morph=_pud_features(w, label)) for w, label in pairs]
    return arcs.finish()


def from_foreign(sentence: Sentence) -> Sentence | None:
    """Dutch or English, with arcs and universal tags alone. `None` if it would mislead."""
    arcs = _Arcs(sentence)
    # Without a verb, a sentence's missing features could count as empty rather than unknown.
    if any(x in _UNLIKE_GERMAN for x in arcs.labels) or all(
        w.pos not in _VERBS for w in arcs.words
    ):
        return None
    for n, word in enumerate(arcs.words):
        label, has_case = arcs.labels[n], bool(arcs.below(n, "case"))
        if word.lemma == "willen" and arcs.below(n, "xcomp"):
            # The German `wollen` is an auxiliary, and so no head.
            return None
        if arcs.old[n] == "nmod:poss" and word.pos == "PRON":
            arcs.change(n, "det:poss", "DET")
        elif label == "obl:arg" and (has_case or arcs.old[n] == "obl:arg"):
            # In GSD that is a dative object, never a prepositional one.
            arcs.change(n, "obl")
        elif label == "amod" and word.pos == "VERB":
            arcs.change(n, label, "ADJ")
        elif word.lemma == "niet" or (word.lemma, label) == ("te", "mark"):
            arcs.change(n, label, "PART")
        if word.pos == "ADV" and arcs.labels[n] in ("amod", "nmod", "obl"):
            arcs.change(n, "advmod")
    _relabel_nominals(arcs)
    arcs.words = [Word(w.text, pos=w.pos, space_after=w.space_after) for w in arcs.words]
    result = arcs.finish()
    return result and replace(result, extra_rows=())


def _relabel_nominals(arcs: _Arcs) -> None:
    """`als` and `wie` are prepositions before a noun, and only a verb has an `obl`."""
    for n, word in enumerate(arcs.words):
        head = arcs.heads[n]
        if word.text.lower() in _COMPARING and arcs.labels[n] in ("cc", "mark") and n < head:
            is_nominal = arcs.words[head].pos in _NOMINALS and not arcs.below(head, "cop", "nsubj")
            if is_nominal and arcs.labels[head] in _COMPARED and not _is_paired(arcs, n):
                arcs.change(n, "case", "ADP")
                arcs.change(head, "obl")
    for n, label in enumerate(arcs.labels):
        if label == "obl" and arcs.head_pos(n) not in _VERBS:
            arcs.change(n, "nmod")


def _is_paired(arcs: _Arcs, word: int) -> bool:
    return any(other.text.lower() in ("sowohl", "zowel") for other in arcs.words[:word])


def _is_false_conjunction(arcs: _Arcs, word: int) -> bool:
    is_comparing = arcs.words[word].text.lower() in _COMPARING
    return is_comparing and arcs.labels[word] == "cc" and not _is_paired(arcs, word)


def _is_adjective(word: Word, stts_tags: Mapping[str, str | None]) -> bool:
    """GSD calls an adjective that modifies a verb an adjective still."""
    if tag := stts_tags.get(word.text.lower()):
        return tag == "ADJD"
    return (word.lemma or "").endswith(_ADJECTIVE_ENDINGS)


def _pud_features(word: Word, label: str) -> str | None:
    features = _features(word)
    if word.pos in _VERBS:
        if "Mood" in features:
            features["VerbForm"] = "Fin"
        else:
            features = {"VerbForm": "Part" if "Tense" in features else "Inf"}
        if label == "aux:pass":
            features["Voice"] = "Pass"
    elif word.pos == "ADV":
        features.pop("Degree", None)
    elif word.pos == "ADJ":
        features.setdefault("Degree", "Pos")
    elif word.pos == "PRON" and "Person" in features:
        features.setdefault("PronType", "Prs")
    elif word.pos == "ADP":
        features = {}
    return _bundle(features)


def _features(word: Word) -> dict[str, str]:
    pairs = (feature.partition("=") for feature in (word.morph or "").split("|") if feature)
    return {name: value for name, _, value in pairs if name not in _RARE_FEATURES}


def _bundle(features: Mapping[str, str]) -> str | None:
    return "|".join(f"{name}={features[name]}" for name in sorted(features, key=str.lower)) or None
