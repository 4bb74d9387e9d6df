import json
import subprocess
import sys

import pytest

from spacy_multipointer.errors import InputError, MultipointerError, MultipointerWarning
from spacy_multipointer.scoring.evaluation import evaluate, paired_bootstrap
from tests.trees.transforms.notation import parse

DISCODOP = {
    "labeled recall": "recall",
    "labeled precision": "precision",
    "labeled f-measure": "f1",
    "exact match": "exact_match",
}
EVALB = {
    "Number of sentence": "sentences",
    "Number of Error sentence": "left_out",
    "Bracketing Recall": "recall",
    "Bracketing Precision": "precision",
    "Bracketing FMeasure": "f1",
    "Complete match": "exact_match",
    "Tagging accuracy": "tag_accuracy",
}
RIGHT = "(TOP (S (NP (N a)) (VP (V b) (NP (N c)))))"
WRONG = "(TOP (S (NP (N a)) (VP (V b)) (NP (N c))))"


@pytest.fixture
def write(tmp_path):
    def write(name, *lines, encoding="utf8"):
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding)
        return tmp_path / name

    return write


def check(result, expected, names, prefix=""):
    assert {key: result[prefix + key] for key in expected["totals"]} == expected["totals"]
    for ours, theirs in ((result, "all"), (result["up_to_cutoff"], "up_to_40")):
        for name, key in names.items() if theirs in expected else ():
            value = ours[key if key == "tag_accuracy" else prefix + key]
            assert (value and round(value, 2)) == expected[theirs][name], name


@pytest.mark.filterwarnings("ignore::spacy_multipointer.errors.MultipointerWarning")
def test_scoring_cases(test_data):
    folder = test_data / "cases/scoring"
    cases = json.loads((folder / "expected.json").read_text("utf8"))
    assert cases
    for case in cases:
        paths = folder / case["gold"], folder / case["predicted"]
        result = evaluate(*paths, params="proper.prm")
        check(result, case["discodop"], DISCODOP | {"pos accuracy": "tag_accuracy"})
        check(result, case["discodop_disconly"], DISCODOP, "d")
        if "evalb" in case:
            check(evaluate(*paths), case["evalb"], EVALB)
        else:
            assert evaluate(*paths) == result


@pytest.mark.parametrize("gold", ["discbracket", "export"])
def test_the_damaged_alpino_trees(test_data, gold):
    folder = test_data / "reference"
    result = evaluate(folder / f"alpino-dev.{gold}", folder / "alpino-dev.damaged.discbracket")
    for prefix, expected in (
        ("", [80.41, 80.95, 80.68, 40.14, 80.71]),
        ("d", [76.63, 36.14, 49.12, 41.84, 49.60]),
    ):
        found = [result[prefix + key] for key in DISCODOP.values()]
        found.append(result["up_to_cutoff"][prefix + "f1"])
        assert [round(figure, 2) for figure in found] == expected


@pytest.mark.parametrize(("spelling", "f1"), [("#LRB#", 100), ("-LRB-", 50)])
def test_a_parenthesis_is_deleted_only_where_disco_dop_would_see_one(write, spelling, f1):
    gold = write("gold", f"(ROOT (S (NP (N 0=a) (-LRB- 1={spelling})) (V 2=b)))")
    predicted = write("predicted", f"(ROOT (S (NP (N 0=a)) (-LRB- 1={spelling}) (V 2=b)))")
    assert evaluate(gold, predicted)["f1"] == f1


@pytest.mark.parametrize("root", ["", "ROOT"])
def test_a_root_that_is_not_deleted_counts_with_a_warning(write, root):
    paths = [write(side, RIGHT.replace("TOP", root)) for side in ("gold", "predicted")]
    with pytest.warns(MultipointerWarning, match="--ignore-root"):
        assert evaluate(*paths)["gold"] == 5
    assert evaluate(*paths, ignore_root=True)["gold"] == 4


@pytest.mark.parametrize("roots", [("", "TOP"), ("TOP", "ROOT"), ("", "ROOT")])
def test_a_root_that_one_side_lacks_does_not_count(write, roots):
    paths = [write(f"side{n}", RIGHT.replace("TOP", root)) for n, root in enumerate(roots)]
    figures = evaluate(*paths)
    assert (figures["gold"], figures["predicted"], figures["f1"]) == (4, 4, 100)


def test_sentences_that_evalb_leaves_out_are_counted_and_can_be_scored(write):
    gold = write("gold", "(S (NP (N a) (POS ')) (N b))", RIGHT)
    predicted = write("predicted", "(S (NP (N a)) ('' ') (N b))", RIGHT)
    with pytest.warns(MultipointerWarning, match="1 of 2 sentences are left out"):
        assert evaluate(gold, predicted)["gold"] == 4
    quotes = write(
        "new.prm",
        *[f"{k}_LABEL {v}" for k in ("DELETE", "QUOTE") for v in ("TOP", "''")],
        "QUOTE_LABEL POS",
    )
    for result in (
        evaluate(gold, predicted, scorer="discodop"),
        evaluate(gold, predicted, params=quotes),
    ):
        assert (result["matched"], result["gold"], result["left_out"]) == (5, 6, 0)


@pytest.mark.parametrize("encoding", ["utf8", "utf-8-sig", "utf-16", "latin-1"])
def test_a_parameter_file_in_any_encoding(write, encoding):
    params = write("my.prm", "DELETE_WORD\t«\r", "# ü", "CUTOFF_LEN 1 ", encoding=encoding)
    gold, predicted = parse("(S (X (N a) (N «)))"), parse("(S (X (N a)) (N «))")
    result = evaluate([gold], [predicted], params=params)
    assert (result["f1"], result["cutoff"], result["up_to_cutoff"]["f1"]) == (100, 1, None)


@pytest.mark.parametrize("line", ["DELETE NP", "CUTOFF_LEN many", "EQ_LABEL A", "DELETE_LABEL"])
def test_a_faulty_parameter_is_named_by_its_line(write, line):
    with pytest.raises(InputError, match=r"my\.prm:2: "):
        evaluate([], [], params=write("my.prm", "LABELED 1", line))


def test_an_empty_parameter_file_is_refused(write):
    with pytest.raises(InputError, match="no parameters"):
        evaluate([], [], params=write("my.prm", "# nothing"))


def test_sides_without_a_common_layer_are_refused(write):
    arcs = write("arcs", "1\ta\t_\tX\t_\t_\t0\troot\t_\t_")
    with pytest.raises(MultipointerError, match="nothing to score"):
        evaluate(write("gold", "(S (N a))"), arcs)
    with pytest.raises(MultipointerError, match="no sentences"):
        evaluate([], [])
    assert (evaluate(arcs, arcs)["las"], evaluate(arcs, arcs)["f1"]) == (100, None)


def test_the_bootstrap_tells_a_real_difference_from_chance():
    right, wrong = parse(RIGHT), parse(WRONG)
    gold, first = [right] * 100, [right] * 80 + [wrong] * 20

    def compare(second):
        found = paired_bootstrap(gold, first, second, samples=2000)
        assert list(found) == ["f1"]
        return found["f1"]

    assert compare(first)[2:] == (0, 0, 0, 1)
    by_chance = compare([wrong] * 22 + [right] * 78)
    assert by_chance.low < 0 < by_chance.high
    # The normal approximation: a mean of 0.02 with a standard error of 0.065.
    assert by_chance.p_value == pytest.approx(0.8, abs=0.06)
    real = compare([right] * 60 + [wrong] * 40)
    assert (real.first, real.second) == (95, 90)
    assert real.low > 0 and real.p_value < 0.001


def test_the_command_prints_its_convention_and_tables(cli, write):
    report = cli("evaluate", write("gold", RIGHT), "-", stdin=WRONG).stdout
    rows = [line.split() for line in report.splitlines()]
    assert report.startswith("Convention: COLLINS.prm, applied as EVALB does")
    assert ["F1", "75.00", "75.00"] in rows
    assert ["VP", "1", "1", "0", "0.00", "0.00", "0.00"] in rows


def test_the_command_compares_parsers_and_prints_json_alone(cli, write):
    gold, other = write("gold", RIGHT), write("other", WRONG)
    options = "--json", "--compare", other, "--params", "proper", "--samples", 50
    result = json.loads(cli("evaluate", gold, "-", *options, stdin=RIGHT).stdout)
    assert (result["convention"], result["f1"], result["df1"]) == ("proper.prm", 100, None)
    assert result["comparison"]["f1"]["difference"] == 25


def test_the_command_refuses_other_words_unless_it_is_to_align(cli, write):
    paths = write("gold", RIGHT), write("predicted", "(S (NP (N a)) (VP (V bc)))")
    refused = cli("evaluate", *paths, check=False)
    assert refused.returncode and not refused.stdout
    assert "word 2: gold has 'b', predicted has 'bc'" in refused.stderr
    assert json.loads(cli("evaluate", *paths, "--align", "--json").stdout)["recall"] == 75


def test_the_command_starts_without_heavy_libraries(write):
    path = write("gold", RIGHT)
    command = [sys.executable, "-X", "importtime", "-m", "spacy_multipointer", "evaluate"]
    log = subprocess.run([*command, path, path], capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported and imported.isdisjoint({"numpy", "spacy", "torch"})


@pytest.mark.parametrize("tag", ["$[", "$LRB", "$*LRB*"])
def test_a_parameter_file_deletes_the_stts_bracket_tag_in_any_spelling(write, tag):
    gold = write("gold", f"(TOP (S (NP (N a) ({tag} -LRB-)) (VP (V b))))")
    predicted = write("predicted", f"(TOP (S (NP (N a)) ({tag} -LRB-) (VP (V b))))")
    params = write("negra.prm", "DELETE_LABEL TOP", f"DELETE_LABEL {tag}")
    assert evaluate(gold, predicted, params=params)["f1"] == 100


def test_a_side_can_be_a_list_of_paths(write):
    right, wrong = write("right", RIGHT), write("wrong", WRONG)
    result = evaluate([right, right], [right, wrong])
    assert (result["convention"], result["exact_match"]) == ("COLLINS.prm", 50)


@pytest.mark.parametrize(
    ("predicted", "message"),
    [("(TOP (NP (N|soort|ev a)))", "different tag sets"), ("(TOP (np (n a)))", "different case")],
)
def test_a_zero_that_comes_from_spelling_is_explained(write, predicted, message):
    with pytest.warns(MultipointerWarning, match=message):
        evaluate(write("gold", "(TOP (NP (n a)))"), write("predicted", predicted))
