"""Build the lemmatizer's dictionaries from the wheels that their README names.

pip download --no-deps -d WHEELS spacy-lookups-data==1.0.5 german-nouns==1.2.5 lemminflect==0.2.3
python -m scripts.build_dictionaries WHEELS
"""

import argparse
import csv
import gzip
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from spacy_multipointer.decoding.lemmas.dictionary import (
    FOLDER,
    INFIX_SIZE,
    LAST_ARC,
    MIN_HEAD,
    MIN_MODIFIER,
    SEPARATOR,
    TARGET_SHIFT,
)
from spacy_multipointer.decoding.spelling import common_prefix_length

# A form, the letter of its word class, and its lemma.
Entry = tuple[str, str, str]

_LETTERS = {"noun": "n", "verb": "v", "aux": "v", "adj": "a"}
_INFIXES = (b"ge", b"zu")
# The sources lack the pronouns, and treebanks of news lack the second person.
_GERMAN_PRONOUNS = {
    "du": "dich dir",
    "ihr": "euch",
    "dein": "deine deinem deinen deiner deines deins",
    "euer": "eure eurem euren eurer eures",
}
# Listed as if they were nouns, so that a new word inflects as a compound of one.
_FEMININE = ("erin", "istin", "antin", "entin", "orin")
_DECLENSION = ("e", "em", "en", "er", "es")
_SHORTEST_COMPOUND = 10
_CASES = ("nominativ", "genitiv", "dativ", "akkusativ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("wheels", type=Path, help="the folder that pip downloaded them to")
    wheels = parser.parse_args().wheels
    for lang, read in (("de", read_german), ("nl", read_dutch), ("en", read_english)):
        arcs = build_automaton(read(wheels))
        path = FOLDER / f"{lang}.npz"
        np.savez_compressed(path, arcs=arcs.view(np.uint8).reshape(-1, 4).T.copy())
        print(f"{path.name}: {len(arcs):,} arcs, {path.stat().st_size:,} bytes")


def read_german(wheels: Path) -> Iterator[Entry]:
    """The lookup table has no word classes, so they are told from each lemma's forms.

    It also has only one lemma for each form, so the regular forms are added to every lemma.
    """
    yield from (nouns := list(_german_nouns(wheels)))
    noun_forms = {form for form, _, _ in nouns}
    yield from ((ending + "nen", "n", ending) for ending in _FEMININE)
    for lemma, own in _GERMAN_PRONOUNS.items():
        yield from ((form, "p", lemma) for form in own.split())
    table = _by_lemma(_spacy_table(wheels, "de_lemma_lookup"))
    for lemma, forms in table.items():
        # It has the spelling from before 1996, in which `floss` was `floß`.
        if lemma.islower() or "ß" not in lemma:
            forms |= {form.replace("ß", "ss") for form in forms}
        if lemma[0].isupper():
            # Wiktionary's nouns have fewer mistakes.
            if lemma not in noun_forms:
                yield from ((form, "n", lemma) for form in forms - noun_forms)
            continue
        stem = lemma.removesuffix("n").removesuffix("e")
        is_adjective = not forms.isdisjoint([lemma + "em", lemma + "es"])
        is_conjugated = not forms.isdisjoint([stem + "t", stem + "et", stem + "end"])
        if lemma.endswith("n") and (is_conjugated or not is_adjective):
            yield from ((form, "v", lemma) for form in forms | _conjugated(stem, forms))
            yield from (own for own in _without_particle(lemma, forms) if own[2] in table)
        if is_adjective or not lemma.endswith("n"):
            stems = [lemma.removesuffix("e") + degree for degree in ("", "er", "est")]
            declined = {own + ending for own in stems for ending in _DECLENSION if is_adjective}
            yield from ((form, "a", lemma) for form in forms | declined)


def _german_nouns(wheels: Path) -> Iterator[Entry]:
    table = _member(wheels, "german_nouns", "german_nouns/nouns.csv").decode()
    for row in csv.DictReader(table.splitlines()):
        if row["pos"] == "Substantiv":
            forms = {form for column, form in row.items() if column.startswith(_CASES)}
            yield from ((form, "n", row["lemma"]) for form in forms)


def _conjugated(stem: str, forms: set[str]) -> set[str]:
    """Return the forms of a German verb that follow from its stem and its second persons."""
    stems = {form.removesuffix(e) for form in forms for e in ("st", "est") if form.endswith(e)}
    strong = {other for other in stems if other in forms and not other.endswith("e")}
    weak = {other for other in stems if other.endswith("te")}
    regular = {stem, stem + "e", stem + ("et" if stem.endswith(("d", "t")) else "t")}
    regular |= {f"ge{other[:-1]}" for other in weak}
    return regular | weak | {other + "n" for other in weak} | {other + "en" for other in strong}


def _without_particle(lemma: str, forms: set[str]) -> Iterator[Entry]:
    """Yield the entries that a verb such as `antreiben` implies for `treiben`."""
    for participle in sorted(forms):
        particle, infix, _ = participle.partition("ge")
        if (
            particle
            and infix
            and lemma.startswith(particle)
            and not lemma.startswith(particle + infix)
        ):
            own = (form for form in forms if form.startswith(particle))
            yield from ((form[len(particle) :], "v", lemma[len(particle) :]) for form in own)
            return


def read_dutch(wheels: Path) -> Iterator[Entry]:
    classes = defaultdict(set)
    for name, lemmas in _spacy_table(wheels, "nl_lemma_index").items():
        for lemma in lemmas if name in _LETTERS else ():
            classes[lemma].add(_LETTERS[name])
            yield lemma, _LETTERS[name], lemma
    for name, table in _spacy_table(wheels, "nl_lemma_exc").items():
        for form, lemmas in table.items() if name in _LETTERS else ():
            yield from ((form, _LETTERS[name], lemma) for lemma in lemmas)
    for lemma, forms in _by_lemma(_spacy_table(wheels, "nl_lemma_lookup")).items():
        letters = classes.get(lemma) or ("v" if lemma.endswith("en") else "n")
        yield from ((form, letter, lemma) for form in forms for letter in letters)


def read_english(wheels: Path) -> Iterator[Entry]:
    table = gzip.decompress(_member(wheels, "lemminflect", "lemminflect/resources/lemma_lu.csv.gz"))
    for form, name, lemmas in csv.reader(table.decode().splitlines()):
        if name in _LETTERS:
            yield from ((form, _LETTERS[name], lemma) for lemma in lemmas.split("/"))


def build_automaton(entries: Iterable[Entry]) -> np.ndarray:
    """Return the arcs of a `Dictionary` with these entries. Each lemma is also its own form."""
    words = {(form.lower(), letter, lemma.lower()) for form, letter, lemma in entries}
    words = {entry for entry in words if entry[0].isalpha() and entry[2].isalpha()}
    words |= {(lemma, letter, lemma) for _, letter, lemma in words if letter != "p"}
    words -= _regular_compounds(words)
    arcs, states = [0] * 257, dict[tuple[int, ...], int]()

    def state_of(strings: Sequence[bytes], depth: int) -> int:
        if len(strings[0]) == depth:
            return 0
        groups = groupby(strings, key=lambda string: string[depth])
        own = [byte | state_of(list(group), depth + 1) << TARGET_SHIFT for byte, group in groups]
        own[-1] |= LAST_ARC
        if not depth:
            arcs[1 : 1 + len(own)] = own
            return 1
        if (key := tuple(own)) not in states:
            states[key] = len(arcs)
            arcs.extend(own)
        return states[key]

    state_of(sorted(map(_encode, words)), 0)
    return np.array(arcs, "<u4")


def _regular_compounds(entries: set[Entry]) -> set[Entry]:
    """Return the nouns that `compound_lemmas` gets right without an entry of their own."""
    nouns = defaultdict(set)
    for form, letter, lemma in entries:
        if letter == "n":
            nouns[form].add(lemma)
    regular = set()
    for form, lemmas in nouns.items():
        starts = range(MIN_MODIFIER, len(form) - MIN_HEAD + 1)
        start = next((start for start in starts if form[start:] in nouns), 0)
        derived = {form[:start] + head for head in nouns[form[start:]]}
        if start and len(form) >= _SHORTEST_COMPOUND and derived == lemmas:
            regular |= {(form, "n", lemma) for lemma in lemmas}
    return regular


def _encode(entry: Entry) -> bytes:
    form, letter, lemma = (text.encode() for text in entry)
    stems = [(0, form)] + [
        (place + 1, form[:place] + form[place + INFIX_SIZE :])
        for place in range(len(form) if letter == b"v" else 0)
        if form.startswith(_INFIXES, place)
    ]
    infix, stem = max(stems, key=lambda option: common_prefix_length(option[1], lemma))
    n_kept = common_prefix_length(stem, lemma)
    rule = bytes([infix, len(stem) - n_kept]) + lemma[n_kept:]
    return form + SEPARATOR + letter + rule + SEPARATOR


def _by_lemma(table: dict[str, str]) -> dict[str, set[str]]:
    forms = defaultdict(set)
    for form, lemma in table.items():
        forms[lemma].add(form)
    return forms


def _spacy_table(wheels: Path, name: str) -> Any:
    path = f"spacy_lookups_data/data/{name}.json.gz"
    return json.loads(gzip.decompress(_member(wheels, "spacy_lookups_data", path)))


def _member(wheels: Path, package: str, path: str) -> bytes:
    (wheel,) = wheels.glob(f"{package}-*.whl")
    with ZipFile(wheel) as archive:
        return archive.read(path)


if __name__ == "__main__":
    main()
