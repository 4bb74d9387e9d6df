"""The transforms on the first sentences of real treebanks. `benchmarks/head_rules.py` takes all."""

from itertools import islice

import pytest

from benchmarks.head_rules import TREEBANKS, count
from spacy_multipointer.treebanks import read_treebank
from spacy_multipointer.trees.transforms.heads import load_head_rules

SAMPLES = {
    "disco-dop": ("samples/disco-dop/alpinosample.export", "export", "nl"),
    "treetools": ("samples/treetools/discontinuous.export", "export", "en"),
}


@pytest.mark.filterwarnings("ignore:passed over")
@pytest.mark.parametrize("name", [*TREEBANKS, *SAMPLES])
def test_trees_round_trip_through_the_encoding_and_rules_find_their_heads(test_data, name):
    path, format, language = (TREEBANKS | SAMPLES)[name]
    sentences = read_treebank(test_data / "treebanks" / path, format=format)
    counts = count(islice(sentences, 1000), load_head_rules(language))
    assert counts["round trips"] == counts["sentences"] > 0
    assert counts["fallback"] < 0.03 * counts["phrases"]
