"""Rebuild a model's lexicon of lemmas from its treebank, without training it again.

The model's other words had their lemmas from a model. They stay, which saves time in parsing,
unless the dictionary speaks against them.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import srsly
from spacy.util import load_config

from spacy_multipointer import read_treebank
from spacy_multipointer.decoding.lemmas.compounds import JOINER
from spacy_multipointer.decoding.lemmas.decoder import Lemmatizer
from spacy_multipointer.decoding.lemmas.dictionary import CLASSES, Dictionary, load_dictionary
from spacy_multipointer.decoding.lemmas.edit_trees import apply_edit, find_edit, parse_edit
from spacy_multipointer.decoding.lemmas.entries import Entries, collect_entries, merge_entries
from spacy_multipointer.pipeline.loading import find_model
from spacy_multipointer.trees import Word


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", help="a built-in model, or a pipeline's folder")
    parser.add_argument("treebank", type=Path, help="the gold sentences that it was trained on")
    parser.add_argument("--gold-only", action="store_true", help="drop the others, to save space")
    arguments = parser.parse_args()
    model = Path(find_model(arguments.model, None))
    rebuild_lexicon(model, arguments.treebank, gold_only=arguments.gold_only)


def rebuild_lexicon(model: Path, treebank: Path, *, gold_only: bool = False) -> None:
    cfg = srsly.read_json(model / "tagger" / "cfg")
    edits = cfg["labels"]["lemmas"]
    dictionary = load_dictionary(load_config(model / "config.cfg")["nlp"]["lang"])
    gold = collect_entries(_lemmatized_words(treebank, dictionary), set(edits))
    others = {} if gold_only else cfg["lexicon"]
    kept = _confirmed_entries(others, Lemmatizer(gold, edits, dictionary))
    cfg["lexicon"] = merge_entries(kept, gold)
    # Indents and escapes would add a tenth, and a built-in model has little room.
    text = json.dumps(cfg, ensure_ascii=False, separators=(",", ":"))
    (model / "tagger" / "cfg").write_text(text, "utf8")


def _lemmatized_words(
    treebank: Path, dictionary: Dictionary | None
) -> Iterator[tuple[str, str, str, str]]:
    for sentence in read_treebank(treebank):
        for word in sentence.words:
            if word.lemma and not (dictionary and _is_made_up(word, dictionary)):
                yield word.text, word.pos or "", word.tag or "", find_edit(word.text, word.lemma)


def _is_made_up(word: Word, dictionary: Dictionary) -> bool:
    """Return whether a listed word has an unlisted lemma, as automatic annotation may."""
    if word.pos not in ("VERB", "ADJ") or not word.lemma or not word.lemma.isalpha():
        return False
    text, lemma, classes = word.text.lower(), word.lemma.lower(), CLASSES[word.pos]
    own = dictionary.lemmas(lemma, classes)
    # Some treebanks take a comparative, such as `more`, for a lemma.
    is_listed = lemma in own if word.pos == "VERB" else own
    return not is_listed and bool(dictionary.lemmas(text, classes))


def _confirmed_entries(entries: Entries, judge: Lemmatizer) -> Entries:
    def confirmed(pos: str, label: str, texts: str) -> Iterator[str]:
        edit = parse_edit(label)
        return (t for t in texts.split() if _confirms(judge, t, pos, apply_edit(edit, t) or t))

    return {
        pos: {label: " ".join(confirmed(pos, label, texts)) for label, texts in by_edit.items()}
        for pos, by_edit in entries.items()
        # Only the treebank says which fine tags settle a lemma.
        if " " not in pos
    }


def _confirms(judge: Lemmatizer, text: str, pos: str, lemma: str) -> bool:
    if judge.dictionary is None or not (classes := judge.classes(pos)):
        return judge.plausibility(text, pos, lemma) >= 0
    word, bare = text.lower(), lemma.replace(JOINER, "")
    listed = judge.dictionary.lemmas(word, classes) or judge.dictionary.likely_lemmas(word, classes)
    return [bare.lower()] == (listed or [word]) and judge.split(bare, pos) == lemma


if __name__ == "__main__":
    main()
