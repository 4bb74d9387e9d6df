import pytest
import srsly

from scripts.rebuild_lexicon import rebuild_lexicon
from spacy_multipointer import write_treebank
from spacy_multipointer.decoding.lemmas.edit_trees import apply_edit, find_edit, parse_edit
from spacy_multipointer.decoding.lemmas.entries import collect_entries
from spacy_multipointer.trees import Sentence, Word


@pytest.mark.parametrize(
    ("gold_only", "confirmed"), [(False, {"Mäuse": "Maus", "gern": "gern"}), (True, {})]
)
def test_gold_and_confirmed_lemmas_stay_and_made_up_ones_go(tmp_path, gold_only, confirmed):
    old = "Züge/NOUN/Züge Mäuse/NOUN/Maus Tage/NOUN/Tage Berlin/PROPN/Berl gern/ADV/gern"
    gold = "Tage/NOUN/Tag sang/VERB/singen aussieht/VERB/aussiehen"
    old, gold = ([word.split("/") for word in words.split()] for words in (old, gold))
    entries = collect_entries([(text, pos, "", find_edit(text, own)) for text, pos, own in old], [])
    (tmp_path / "tagger").mkdir()
    (tmp_path / "config.cfg").write_text('[nlp]\nlang = "de"\n')
    srsly.write_json(cfg := tmp_path / "tagger/cfg", {"labels": {"lemmas": []}, "lexicon": entries})
    words = tuple(Word(text, pos=pos, lemma=lemma) for text, pos, lemma in gold)
    write_treebank([Sentence(words)], tmp_path / "train.jsonl")

    rebuild_lexicon(tmp_path, tmp_path / "train.jsonl", gold_only=gold_only)
    found = {
        text: apply_edit(parse_edit(edit), text)
        for by_edit in srsly.read_json(cfg)["lexicon"].values()
        for edit, texts in by_edit.items()
        for text in texts.split()
    }
    assert found == {"Tage": "Tag", "sang": "singen"} | confirmed
