"""The German corpus: constituents from SQUOIA, and UD from PUD, GSD, Dutch and English.

The Potsdam Commentary Corpus is not for commercial use, so it only tests.
"""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from pathlib import Path

from natsort import natsorted

from spacy_multipointer.decoding.lemmas.edit_trees import find_edit
from spacy_multipointer.trees import Sentence, Word

from . import alpino, english, gsd_style, sources, squoia
from .download import Members
from .german_spelling import QUOTES, join_compounds, join_contractions, with_quotes, with_spacing
from .second_person import in_second_person
from .sources import Source, sentences_of

# An epoch has half a million words, of which the scarce German ones come several times.
_SQUOIA_COPIES = 3.5
_UD_COPIES = 4
_DUTCH_WORDS = 110_000
_ENGLISH_WORDS = 35_000
# GSD's training file is not used. Of its dev file, one sentence in so many is kept for dev.
_HELD_OUT = 8
# Of so many of SQUOIA's sentences in a row, the last so many are kept for dev.
_SQUOIA_STRETCH, _SQUOIA_HELD_OUT = 240, 20
# The copies would make any edit tree seem frequent.
_MIN_EDIT_COUNT = 2

SOURCES = {
    "squoia": Source(
        "de-squoia/squoia-de.tar.xz",
        "https://github.com/a-rios/squoia/archive/3f3c3c253bdb2d891889e0427790e6c972870f08.tar.gz",
        r"treebanks/es-de/(AHK|COSUDE|DW|FOCUS|FUNDACION|IMF|LAI)_SQUOIA_DE\.xml",
        "8ed2bbf6873c54c81762ae28baf17501a716e0c7cb9803f5c3f7ba5030e35b91",
    ),
    "pud": Source(
        "de-pud/pud.tar.xz",
        "https://github.com/UniversalDependencies/UD_German-PUD/archive/"
        "ff80846ae60a0a70fc4d6251ef73e6a483a620ee.tar.gz",
        r"de_pud-ud-(test)\.conllu",
        "9b8822c28ad1c1d23cc719ec943a75df1dacb87b2f9af52155f22d3497024216",
    ),
    "gsd": Source(
        "de-gsd/gsd.tar.xz",
        "https://github.com/UniversalDependencies/UD_German-GSD/archive/"
        "0726bb0c7e7328d5ef1a5d65c70d184882eacd95.tar.gz",
        r"de_gsd-ud-(dev|test)\.conllu",
        "48650744fcab372d8fa9a625391a3c4d04f6737e24735d8366048bef7518852a",
    ),
    "pcc": Source(
        "de-pcc/pcc-syntax.tar.xz",
        "https://github.com/PeterBourgonje/pcc2.2/archive/"
        "8fdbe67ead5d33886f913f2416ba3f56ed6069e5.tar.gz",
        r"syntax/(maz-\d+)\.xml",
        "a41e735f36e72bfac3c18d4c5fa0797a9b4ba9fa7e9e2987f1d72dcfd9748055",
    ),
}
_WITH_ENGLISH = SOURCES | {"ewt": english.SOURCES["ewt"]}


def from_folder(folder: Path, *, alone: bool = False) -> dict[str, list[Sentence]]:
    files = sources.from_folder(folder, SOURCES if alone else _WITH_ENGLISH)
    return plain_splits(files) if alone else splits(files, alpino.dependencies_from_folder(folder))


def from_upstream(downloads: Path, *, alone: bool = False) -> dict[str, list[Sentence]]:
    files = sources.from_upstream(downloads, SOURCES if alone else _WITH_ENGLISH)
    if alone:
        return plain_splits(files)
    return splits(files, alpino.dependencies_from_upstream(downloads, alpino.Upstream()))


def read_split(files: Mapping[str, Members], split: str) -> dict[str, list[Sentence]]:
    """The sentences for `dev` or `test`, as their treebanks have them.

    Of each ten texts of the PCC, the ninth is dev and the tenth test, as for the papers' recipes.
    """
    texts = natsorted(files["pcc"])[{"dev": 8, "test": 9}[split] :: 10]
    return {
        "pcc": [sentence for text in texts for sentence in sentences_of(files["pcc"], text)],
        "gsd": _read_gsd(files, split),
    }


def read_pcc(files: Mapping[str, Members]) -> list[Sentence]:
    """Return all the sentences of the PCC."""
    texts = natsorted(files["pcc"])
    return [sentence for text in texts for sentence in sentences_of(files["pcc"], text)]


def read_squoia(files: Mapping[str, Members], split: str) -> list[Sentence]:
    """Return SQUOIA's sentences for `train` or `dev`, in TIGER's style."""
    texts = (sentences_of(files["squoia"], name) for name in sorted(files["squoia"]))
    return [
        with_spacing(sentence)
        for number, sentence in enumerate(squoia.clean(chain.from_iterable(texts)))
        if (number % _SQUOIA_STRETCH >= _SQUOIA_STRETCH - _SQUOIA_HELD_OUT) == (split == "dev")
    ]


def read_training(files: Mapping[str, Members]) -> dict[str, list[Sentence]]:
    """Each German sentence for training once, in the model's conventions."""
    trees = read_squoia(files, "train")
    # By their text, since GSD has a few sentences twice.
    held_out = {s.text for split in ("dev", "test") for s in _read_gsd(files, split)}
    gsd = [s for s in sentences_of(files["gsd"], "de_gsd-ud-dev.conllu") if s.text not in held_out]
    tags = gsd_style.usual_tags(trees + gsd)
    pud = sentences_of(files["pud"], "de_pud-ud-test.conllu")
    return {
        "squoia": trees,
        "gsd": list(filter(None, map(gsd_style.from_gsd, gsd))),
        "pud": list(filter(None, (gsd_style.from_pud(sentence, tags) for sentence in pud))),
    }


def splits(files: Mapping[str, Members], dutch: Sequence[Sentence]) -> dict[str, list[Sentence]]:
    rng, own = random.Random(0), read_training(files)
    trees = own["squoia"] * int(_SQUOIA_COPIES)
    trees += rng.sample(own["squoia"], int(_SQUOIA_COPIES % 1 * len(own["squoia"])))
    # One copy keeps all lemmas, and the treebanks' own words, in which `im` is `in dem`.
    arcs = own["gsd"] + own["pud"]
    whole = [join_compounds(join_contractions(s)) for s in _without_rare_lemmas(arcs)]
    whole = whole * (_UD_COPIES - 1) + _addressed(arcs)
    typed = [with_quotes(sentence, rng.choice(QUOTES)) for sentence in trees + whole]
    ewt = list(sentences_of(files["ewt"], "en_ewt-ud-train.conllu"))
    foreign = chain(_foreign(dutch, _DUTCH_WORDS, rng), _foreign(ewt, _ENGLISH_WORDS, rng))
    return {"train": [*typed, *arcs, *foreign], "dev": _mixed_dev(files)}


def plain_splits(files: Mapping[str, Members]) -> dict[str, list[Sentence]]:
    """For a model that has no pretraining to carry over from other languages."""
    rng, own = random.Random(0), read_training(files)
    arcs = own["gsd"] + own["pud"]
    whole = [join_compounds(join_contractions(sentence)) for sentence in arcs] + _addressed(arcs)
    typed = [with_quotes(sentence, rng.choice(QUOTES)) for sentence in own["squoia"] * 2 + whole]
    return {"train": [*typed, *arcs], "dev": _mixed_dev(files)}


def _addressed(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Twice, so that the edit trees of their verbs' lemmas are frequent enough to be learned."""
    return list(in_second_person([join_compounds(join_contractions(s)) for s in sentences])) * 2


def _mixed_dev(files: Mapping[str, Members]) -> list[Sentence]:
    """In turns, so that a reader's `limit` takes from each."""
    arcs = map(gsd_style.from_gsd, _read_gsd(files, "dev"))
    mixed = chain.from_iterable(zip_longest(read_squoia(files, "dev"), arcs))
    return list(filter(None, mixed))


def _read_gsd(files: Mapping[str, Members], split: str) -> list[Sentence]:
    sentences = list(sentences_of(files["gsd"], f"de_gsd-ud-{split}.conllu"))
    return sentences[::_HELD_OUT] if split == "dev" else sentences


def _foreign(sentences: Sequence[Sentence], n_words: int, rng: random.Random) -> Iterator[Sentence]:
    drawn = rng.sample(sentences, len(sentences))
    for sentence in filter(None, map(gsd_style.from_foreign, drawn)):
        if (n_words := n_words - len(sentence.words)) < 0:
            return
        yield sentence


def _without_rare_lemmas(sentences: Sequence[Sentence]) -> list[Sentence]:
    def edit(word: Word) -> str | None:
        return word.lemma and find_edit(word.text, word.lemma)

    def thinned(words: Iterable[Word]) -> tuple[Word, ...]:
        return tuple(
            w._replace(lemma=None) if counts[edit(w)] < _MIN_EDIT_COUNT else w for w in words
        )

    counts = Counter(edit(word) for sentence in sentences for word in sentence.words)
    return [replace(sentence, words=thinned(sentence.words)) for sentence in sentences]
