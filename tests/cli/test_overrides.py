import pytest

from spacy_multipointer import MultipointerError
from spacy_multipointer.cli.training_options import parse_overrides


def test_overrides_are_read_as_spacy_train_reads_them():
    given = '--a.rate -1e-3 --a.max-steps=5 --a.flag --b.path x=y --b.list ["p"] --b.last'
    assert parse_overrides(given.split()) == {
        "a.rate": -0.001,
        "a.max_steps": 5,
        "a.flag": True,
        "b.path": "x=y",
        "b.list": ["p"],
        "b.last": True,
    }


@pytest.mark.parametrize("given", [["--step", "5"], ["training.dropout=0.2"]])
def test_what_is_no_override_is_refused(given):
    with pytest.raises(MultipointerError, match="is no option"):
        parse_overrides(given)
