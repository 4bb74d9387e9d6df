"""`multipointer measure`"""

import shutil
import warnings
from collections.abc import Sequence
from typing import get_args

import click

from ..batch.paragraphs import Lines
from ..batch.records import Fields
from ..batch.tables import TABLE_FORMATS
from ..errors import MultipointerError, MultipointerWarning
from ..measures.rows import Unit, measure_hits
from ..measures.totals import COLUMNS
from ..query.pattern_files import read_macros, read_patterns
from ..treebanks import open_output
from ..treebanks.formats import FORMATS
from . import options, selection
from .mixed_inputs import Reading, read_or_parse
from .overwriting import refuse_overwriting
from .tables import Spool, strip_lines, table_format, write_csv, write_json_lines

_TO_HELP = "Default: what the output's suffix shows, or else text."
_PATTERNS_HELP = "Count these too: a file with lines such as `relative: NP < SBAR`."
_MODEL_HELP = "The model that parses texts, as in `parse`. Trees are measured as they are."
_FROM_HELP = "The input's format. Default: what its content shows."


@click.command(epilog=options.INPUTS_HELP)
@options.inputs
@options.output
@click.option("--to", type=click.Choice(["text", "csv", "tsv", "jsonl"]), help=_TO_HELP)
@click.option("--by", type=click.Choice(get_args(Unit)), default="document", help="What a row is.")
@click.option("--model", default="en", metavar="MODEL", help=_MODEL_HELP)
@options.lines
@options.text_field
@options.id_field
@options.keep_fields
@click.option("--patterns", metavar="FILE", help=_PATTERNS_HELP)
@selection.continuous
@selection.head_rules
@selection.macros
@selection.empty
@selection.punctuation
@click.option(
    "--from",
    "from_format",
    type=click.Choice([*FORMATS, *TABLE_FORMATS]),
    metavar="FORMAT",
    help=_FROM_HELP,
)
@options.encoding
@options.skip_errors
def run(
    inputs: Sequence[str],
    output: str | None,
    to: str | None,
    by: Unit,
    model: str,
    lines: Lines | None,
    text_field: str,
    id_field: str,
    keep_fields: Sequence[str],
    patterns: str | None,
    continuous: bool | None,
    head_rules: str | None,
    macros: str | None,
    empty: str,
    punctuation: str,
    from_format: str | None,
    encoding: str | None,
    skip_errors: bool,
) -> None:
    """Measure the syntactic complexity of texts, parsed files or treebanks.

    \b
    In English, L2SCA's counts and their ratios:
      W words, S sentences, VP verb phrases, C clauses, T T-units, DC dependent clauses,
      CT complex T-units, CP coordinate phrases, CN complex nominals;
      MLS, MLT and MLC are the mean lengths of a sentence, a T-unit and a clause.
    In any language:
      depth, yngve, frazier, dependency_distance, crossing_arcs, gap_share, gap_length.
    """
    inputs = inputs or ["-"]
    named = read_patterns(patterns, read_macros(macros)) if patterns else {}
    format = to or _format_for(output)
    refuse_overwriting(output, [*inputs, patterns, macros, head_rules], "text")
    fields = Fields(text_field, id_field, tuple(dict.fromkeys(keep_fields)))
    reading = Reading(from_format, encoding, skip_errors, model, lines, fields)
    hits = read_or_parse(inputs, reading, empty, punctuation)
    rows = measure_hits(hits, by, named, continuous=continuous, head_rules=head_rules)
    with open_output(output) as out:
        if format == "jsonl":
            write_json_lines(rows, out)
            return
        with Spool(rows) as table:
            if not table.columns:
                warnings.warn("the input holds no sentences", MultipointerWarning, stacklevel=1)
                return
            last = [name for name in (*COLUMNS, *named, "text") if name in table.columns]
            first = [name for name in table.columns if name not in last]
            if format == "text":
                width = shutil.get_terminal_size().columns if out.isatty() else None
                names = [name for name in ("document", "sentence") if name in first]
                out.writelines(strip_lines(table, first + last, names, width))
            else:
                write_csv(table, first + last, ["text"], format, output, out)


def _format_for(output: str | None) -> str:
    if (output or "").lower().endswith((".xlsx", ".xls", ".ods")):
        raise MultipointerError(f"{output} cannot be written: use .csv, which spreadsheets open")
    return table_format(output) or "text"
