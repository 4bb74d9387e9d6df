"""`multipointer evaluate`"""

import json
from collections.abc import Iterator, Sequence
from typing import Any, get_args

import click

from ..errors import InputError
from ..scoring.alignment import SKIP_REMEDY
from ..scoring.conventions import Scorer
from ..scoring.evaluation import evaluate, open_sides, paired_bootstrap
from . import options
from .tables import aligned_lines

_SCORERS = {"evalb": "EVALB", "discodop": "disco-dop"}
_BRACKETS = {
    "gold": "gold brackets",
    "predicted": "predicted brackets",
    "matched": "matched brackets",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "exact_match": "exact match",
}
_ROWS = {
    "sentences": "sentences",
    "left_out": "left out",
    "words": "words",
    "sentence_f1": "sentence boundary F1",
    "word_f1": "word boundary F1",
    **_BRACKETS,
    "average_crossing": "average crossing",
    "no_crossing": "no crossing",
    "two_or_less_crossing": "2 or less crossing",
    "tag_accuracy": "tag accuracy",
    "function_f1": "F1 with functions",
    "word_function_accuracy": "words' functions",
    **{f"d{key}": f"discontinuous {name}" for key, name in _BRACKETS.items()},
    "uas": "UAS",
    "las": "LAS",
    "las_no_subtypes": "LAS without subtypes",
    "uas_no_punct": "UAS without punctuation",
    "las_no_punct": "LAS without punctuation",
    "upos": "UPOS",
    "xpos": "XPOS",
}

_PARAMS_HELP = (
    "An EVALB or disco-dop parameter file, or the built-in proper.prm, COLLINS.prm or "
    "COLLINS-PU.prm. Default: COLLINS.prm if GOLD is plain brackets, else proper.prm."
)
_SCORER_HELP = "Whose way of deleting punctuation to follow. Default: what the parameters suit."
_ALIGN_HELP = "Match different words or sentence boundaries by their characters."
_SKIP_HELP = "Leave out and count failed, blank and differing sentences, as EVALB does."
_COMPARE_HELP = "Another parser's output, to test the difference by a paired bootstrap."


@click.command(
    epilog="GOLD, PREDICTED: each a file, a folder, an archive, or - for standard input."
)
@click.argument("gold", metavar="GOLD")
@click.argument("predicted", metavar="PREDICTED")
@click.option("--params", metavar="FILE", help=_PARAMS_HELP)
@click.option("--scorer", type=click.Choice(get_args(Scorer)), help=_SCORER_HELP)
@click.option("--ignore-root", is_flag=True, help="Never count the root as a bracket.")
@click.option("--align", is_flag=True, help=_ALIGN_HELP)
@click.option("--skip-errors", is_flag=True, help=_SKIP_HELP)
@click.option("--compare", metavar="OTHER", help=_COMPARE_HELP)
@click.option(
    "--samples", type=click.IntRange(min=1), default=10000, help="The bootstrap's samples."
)
@click.option("--seed", type=click.IntRange(min=0), default=0, help="The bootstrap's seed.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@options.from_format
@options.encoding
def run(
    gold: str,
    predicted: str,
    params: str | None,
    scorer: Scorer | None,
    ignore_root: bool,
    align: bool,
    skip_errors: bool,
    compare: str | None,
    samples: int,
    seed: int,
    as_json: bool,
    from_format: str | None,
    encoding: str | None,
) -> None:
    """Score predicted trees against gold ones, as EVALB, disco-dop and udeval do."""
    sources = [gold, predicted] if compare is None else [gold, predicted, compare]
    on_error = options.Skipper() if skip_errors else _refuse
    sides, convention = open_sides(
        sources,
        params,
        scorer,
        ignore_root,
        skip_errors,
        on_error=on_error,
        format=from_format,
        encoding=encoding,
    )
    if compare is not None:
        sides = [list(side) for side in sides]
    settings: dict[str, Any] = {"params": convention, "align": align, "skip_errors": skip_errors}
    result = evaluate(sides[0], sides[1], **settings)
    if compare is not None:
        differences = paired_bootstrap(*sides, samples=samples, seed=seed, **settings)
        result["comparison"] = {name: found._asdict() for name, found in differences.items()}
    if as_json:
        print(json.dumps(_rounded(result), indent=2))
    else:
        click.echo("\n\n".join(_report(result, align)))


def _refuse(error: InputError) -> None:
    cause = f"{error.cause}. {SKIP_REMEDY}" if error.line else error.cause
    raise InputError(cause, error.source, error.line)


def _rounded(result: dict[str, Any]) -> dict[str, Any]:
    """To two decimals, as the standard scorers print them."""
    rounded = dict(result)
    for key, value in result.items():
        if isinstance(value, dict):
            rounded[key] = _rounded(value)
        elif isinstance(value, float) and key != "p_value":
            rounded[key] = round(value, 2)
    return rounded


def _report(result: dict[str, Any], align: bool) -> Iterator[str]:
    """The paragraphs of the report. The summary comes late, where a terminal still shows it."""
    if result["gold"] is not None or result["left_out"]:
        yield f"Convention: {result['convention']}, applied as {_SCORERS[result['scorer']]} does"
    else:
        yield "Convention: attachments as in CoNLL 2018, but LAS includes subtypes"
    if result["by_label"]:
        keys = [key for key in _BRACKETS if key != "exact_match"]
        rows = [[label or "-", *map(row.get, keys)] for label, row in result["by_label"].items()]
        yield _table(["label", *keys[:-1], "F1"], rows)

    hidden = {key for key in _ROWS if result[key] is None}
    if not align:
        hidden |= {"sentence_f1", "word_f1"}
    if not result["left_out"]:
        hidden.add("left_out")
    if result["df1"] is None:
        hidden |= {f"d{key}" for key in _BRACKETS}
    short = result["up_to_cutoff"]
    yield _table(
        ["", "all", f"up to {result['cutoff']} words"],
        [[name, result[key], short[key]] for key, name in _ROWS.items() if key not in hidden],
    )
    if "comparison" in result:
        rows = [
            [_ROWS[name], *list(row.values())[:-1], f"{row['p_value']:.4f}"]
            for name, row in result["comparison"].items()
        ]
        yield _table(["bootstrap", "predicted", "other", "difference", "2.5%", "97.5%", "p"], rows)


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    return "".join(aligned_lines([header, *rows], [0], "-")).rstrip()
