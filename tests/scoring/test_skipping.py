"""`evaluate --skip-errors`, and crossing brackets."""

import json
import random
import tarfile

import pytest

from spacy_multipointer import evaluate, paired_bootstrap
from spacy_multipointer.errors import MultipointerError, MultipointerWarning

quiet = pytest.mark.filterwarnings("ignore::spacy_multipointer.errors.MultipointerWarning")


def right(word):
    return f"(TOP (S (NP (N {word})) (VP (V b) (NP (N c))) (. .)))"


def wrong(word):
    return f"(TOP (S (NP (N {word}) (V b)) (NP (N c)) (. .)))"


@pytest.fixture
def write(tmp_path):
    def write(name, lines):
        (tmp_path / name).write_text("\n".join(lines) + "\n", "utf8")
        return tmp_path / name

    return write


@quiet
@pytest.mark.parametrize("seed", range(20))
def test_skipping_equals_scoring_the_rest(write, seed):
    rng = random.Random(seed)
    words = rng.choices("xyz", k=30) if seed % 2 else [f"w{n}" for n in range(30)]
    gold, predicted = ([rng.choice([right, wrong])(word) for word in words] for _ in range(2))
    lost = set(rng.sample(range(30), rng.randint(1, 20)))
    failures = ["", "(())", "()", "null", right("other"), "(TOP (S (NP (N w))"]
    damaged = [rng.choice(failures) if n in lost else line for n, line in enumerate(predicted)]
    result = evaluate(write("g.mrg", gold), write("p.mrg", damaged), skip_errors=True)
    rest = ([line for n, line in enumerate(side) if n not in lost] for side in (gold, predicted))
    expected = evaluate(*map(write, ("g2.mrg", "p2.mrg"), rest))
    assert (result["sentences"], result["left_out"]) == (30, len(lost))
    for key in ("f1", "gold", "predicted", "exact_match", "average_crossing", "tag_accuracy"):
        assert result[key] == expected[key]


def test_repeated_sentences_do_not_shift_the_pairs(write):
    gold = write("g.mrg", [right(word) for word in "xyz" * 4])
    predicted = write("p.mrg", [right(word) if word != "-" else "" for word in "x-zxyzxyzxyz"])
    with pytest.warns(MultipointerWarning, match="1 of 12 sentences are left out.*: 2$"):
        assert evaluate(gold, predicted, skip_errors=True)["left_out"] == 1


@quiet
def test_missing_lines_cost_no_other_sentence(write):
    gold, predicted = write("g.mrg", map(right, "xadx")), write("p.mrg", map(right, "dx"))
    assert evaluate(gold, predicted, skip_errors=True)["left_out"] == 2


@quiet
def test_a_broken_gold_tree_is_counted(write):
    gold, predicted = write("g.mrg", ["(())", right("a")]), write("p.mrg", map(right, "da"))
    result = evaluate(gold, predicted, skip_errors=True)
    assert (result["sentences"], result["left_out"], result["f1"]) == (2, 1, 100)


@pytest.mark.parametrize("end", ["(. !)", ""])
def test_deleted_words_may_differ_as_in_evalb(write, end):
    sides = write("g.mrg", [right("a")]), write("p.mrg", [wrong("a").replace("(. .)", end)])
    result = evaluate(*sides, skip_errors=True)
    assert (result["left_out"], result["matched"], result["gold"]) == (0, 2, 4)


@quiet
def test_other_tokens_are_aligned_and_another_text_is_left_out(write):
    gold = write("g.mrg", [right("a"), right("xy"), right("d"), right("e")])
    predicted = write("p.mrg", [right("a"), right("x) (N y"), right("d"), right("f")])
    assert evaluate(gold, predicted, skip_errors=True)["left_out"] == 2
    assert evaluate(gold, predicted, skip_errors=True, align=True)["left_out"] == 1


@quiet
def test_a_comparison_leaves_a_sentence_out_for_both_parsers(write):
    gold = write("g.mrg", [right("a"), right("d")])
    first, second = write("1.mrg", [right("a"), ""]), write("2.mrg", [right("a"), wrong("d")])
    assert paired_bootstrap(gold, first, second, skip_errors=True, samples=9)["f1"].difference == 0


@pytest.mark.parametrize("line", ["", "(())", right("other")])
def test_without_the_flag_the_command_refuses_and_names_it(cli, write, line):
    sides = write("g.mrg", [right("a"), right("d")]), write("p.mrg", [right("a"), line])
    refused = cli("evaluate", *sides, check=False)
    assert refused.returncode == 1 and "--skip-errors" in refused.stderr
    assert json.loads(cli("evaluate", *sides, "--skip-errors", "--json").stdout)["left_out"] == 1


def test_skipping_everything_is_an_error(write):
    with pytest.raises(MultipointerError, match="nothing is left"):
        evaluate(write("g.mrg", [right("a")]), write("p.mrg", [right("d")]), skip_errors=True)


def test_crossing_brackets(write):
    gold = write("g.mrg", [right("a"), right("d")])
    result = evaluate(gold, write("p.mrg", [wrong("a"), right("d")]))
    keys = "average_crossing", "no_crossing", "two_or_less_crossing"
    assert [result[key] for key in keys] == [0.5, 50, 100]


@quiet
def test_the_output_that_mctb_comes_with(test_data, tmp_path):
    for name in ("mctb", "mctb-parser-outputs"):
        with tarfile.open(test_data / f"treebanks/en-mctb/{name}.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
    gold = tmp_path / "data/MCTB_en/review.cleaned.txt"
    predicted = tmp_path / "data/parsed_outputs/mctb_review.inorder_bert"
    result = evaluate(gold, predicted, skip_errors=True)
    for path in (gold, predicted):
        lines = path.read_bytes().splitlines(keepends=True)
        # The parser's authors respelled a word there.
        path.write_bytes(b"".join(lines[:369] + lines[370:]))
    assert (result["left_out"], result["f1"]) == (1, evaluate(gold, predicted)["f1"])
