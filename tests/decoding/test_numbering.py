import numpy as np
import pytest

from spacy_multipointer.decoding.numbering import look_up, number_ids, number_strings


@pytest.mark.parametrize("size", [0, 1, 7, 500])
def test_numbering_a_column_and_looking_it_up_gives_it_back(size):
    rng = np.random.default_rng(size)
    # These differ only in their highest bits, so they all collide in the hash table.
    ids = (rng.integers(64, size=(size, 2)).astype(np.uint64) << np.uint64(58))[:, 0]
    distinct, indices = number_ids(ids)
    assert distinct == list(dict.fromkeys(ids.tolist()))
    assert [distinct[index] for index in indices] == ids.tolist()
    strings = list(map(str, ids))
    names, indices = number_strings(strings)
    assert names == list(map(str, distinct))
    assert look_up(names, indices) == strings
