"""`multipointer search`"""

import csv
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

import click

from ..errors import MultipointerError
from ..query import Pattern
from ..query.frequencies import COUNTS, Key, count_matches, read_keys
from ..query.report import Hit, match_records, text_cell, write_csv, write_json_lines
from ..treebanks import open_output, write_treebank
from ..treebanks.formats import FORMATS, format_for_suffix
from ..treebanks.output import is_standard_output
from . import options, selection
from .overwriting import refuse_overwriting
from .search_text import concordance_lines, match_lines, table_lines

_REPORTS = ("text", "concordance", "jsonl", "csv")
_SUFFIXES = {".jsonl": "jsonl", ".json": "jsonl", ".csv": "csv"}
_TO_HELP = (
    f"A report ({', '.join(_REPORTS)}), or a treebank format for the matching trees. "
    "Default: what the output's suffix shows, or else text."
)
_GROUP_HELP = (
    "Count the matches by `file`, by their `text`, `lower`, `lemma`, `label` or `function`, or by "
    "a capture's, as in `x.lemma`. Can be repeated."
)
_TREES_HELP = "Write the matching sentences as a treebank, also in jsonl or text."


@click.command(epilog=f"PATTERN: such as 'NP{{gap}} < REL=clause'.\n\n{options.INPUTS_HELP}")
@click.argument("pattern")
@options.inputs
@options.output
@click.option("--count", is_flag=True, help="Only the number of matches.")
@click.option("--group-by", multiple=True, metavar="KEY", help=_GROUP_HELP)
@click.option(
    "--to",
    type=click.Choice([*dict.fromkeys([*_REPORTS, *FORMATS])]),
    metavar="FORMAT",
    help=_TO_HELP,
)
@click.option("--json", is_flag=True, help="Short for --to jsonl.")
@click.option("--concordance", is_flag=True, help="Short for --to concordance: aligned matches.")
@click.option("--trees", is_flag=True, help=_TREES_HELP)
@click.option(
    "--width", type=click.IntRange(min=10), default=80, metavar="N", help="A concordance's columns."
)
@click.option(
    "--color",
    type=click.Choice(["auto", "always", "never"]),
    default="auto",
    help="`auto` colours a terminal.",
)
@selection.limit
@selection.head_rules
@selection.empty
@selection.punctuation
@options.from_format
@options.encoding
@options.skip_errors
def run(
    pattern: str,
    inputs: Sequence[str],
    output: str | None,
    count: bool,
    group_by: Sequence[str],
    to: str | None,
    json: bool,
    concordance: bool,
    trees: bool,
    width: int,
    color: str,
    limit: int | None,
    head_rules: str | None,
    empty: str,
    punctuation: str,
    from_format: str | None,
    encoding: str | None,
    skip_errors: bool,
) -> None:
    """Find a Tregex-style pattern in treebanks or parsed corpora.

    \b
    A < B    B is a child of A         A << B   B is below A
    A . B    B comes right after A     A .. B   B comes after A
    A $ B    B is a sister of A        A <# B   B is the head of A
    A !< B   no child of A is a B      A <^ B   B is in a gap of A
    NP:su    with a function           NP=x     captured as x
    NP{gap}  with a gap                /^N/  "PRP$"  *  {lemma=zijn}
    """
    compiled = Pattern(pattern)
    keys = read_keys(group_by, compiled.names)
    asked = "jsonl" if json else "concordance" if concordance else to
    format = asked or _format_for(output)
    as_trees = trees or (format not in _REPORTS and not (count and asked is None))
    if keys and (as_trees or format == "concordance"):
        raise MultipointerError("--group-by makes a table: write it as text, csv or jsonl")
    if as_trees and (count or format not in FORMATS):
        other = "--count" if count else format
        raise MultipointerError(f"the output can be trees or {other}, but not both")
    refuse_overwriting(output, [*(inputs or ["-"]), head_rules], from_format)
    with selection.read_hits(
        inputs, from_format, encoding, skip_errors, empty, punctuation
    ) as read:
        fields = [key.field for key in keys]
        hits = selection.match_sentences(compiled, read, head_rules, skip_errors, limit, fields)
        if not keys:
            hits = (hit for hit in hits if hit.matches)
        if as_trees:
            named = asked or (None if format == "text" else format)
            set_aside = options.SetAside()
            sentences = set_aside.watch((hit.source, hit.sentence) for hit in hits)
            on_error = set_aside if skip_errors else None
            write_treebank(sentences, output, format=named, on_error=on_error)
            return
        with open_output(output) as out:
            is_terminal = out.isatty() and not os.environ.get("NO_COLOR")
            in_colour = color == "always" or (color == "auto" and is_terminal)
            if count and not keys:
                print(sum(len(hit.matches) for hit in hits), file=out)
                return
            if format == "csv" and not is_standard_output(output):
                # Excel reads a file as UTF-8 only if it starts with a byte order mark.
                out.write("\ufeff")
            if keys:
                is_tsv = asked is None and ".tsv" in Path((output or "").lower()).suffixes
                _write_table(hits, keys, "tsv" if is_tsv else format, out)
            elif format == "jsonl":
                write_json_lines(match_records(hits), out)
            elif format == "csv":
                write_csv(hits, compiled.names, out)
            elif format == "concordance":
                out.writelines(concordance_lines(hits, width, in_colour))
            else:
                out.writelines(match_lines(hits, in_colour))


def _format_for(output: str | None) -> str:
    # The last suffix may be that of a compression.
    suffixes = Path((output or "").lower()).suffixes[:-3:-1]
    reports = (_SUFFIXES[suffix] for suffix in suffixes if suffix in _SUFFIXES)
    return format_for_suffix(output or "") or next(reports, "text")


def _write_table(hits: Iterable[Hit], keys: Sequence[Key], format: str, out: TextIO) -> None:
    rows, names = count_matches(hits, keys), list(map(str, keys))
    if format == "jsonl":
        write_json_lines(rows, out)
    elif format in ("csv", "tsv"):
        writer = csv.writer(out, "excel" if format == "csv" else "excel-tab")
        writer.writerow([*names, *COUNTS])
        for row in rows:
            writer.writerow([*(text_cell(row[name]) for name in names), *map(row.get, COUNTS)])
    else:
        out.writelines(table_lines(rows, names))
