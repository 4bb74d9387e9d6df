"""`multipointer search`"""

import os
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TextIO

import click

from ..errors import MultipointerError
from ..query import Pattern
from ..query.documents import with_distinct_documents
from ..query.frequencies import COUNTS, NODE_KEYS, Key, count_matches, read_keys
from ..query.pattern_files import expand_macros, read_macros
from ..query.report import Hit, match_columns, match_records, match_rows
from ..treebanks import open_output, write_treebank
from ..treebanks.formats import FORMATS, format_for_suffix
from . import options, selection
from .overwriting import refuse_overwriting
from .search_text import concordance_lines, match_lines, table_lines
from .tables import Spool, table_format, write_csv, write_json_lines

_REPORTS = ("text", "concordance", "jsonl", "csv", "tsv")
_TO_HELP = (
    f"A report ({', '.join(_REPORTS)}), or a treebank format for the matching trees. "
    "Default: what the output's suffix shows, or else text."
)
_GROUP_HELP = (
    "Count the matches by `file`, `document` or a column that `parse` has kept; by their "
    f"{', '.join(NODE_KEYS)}; or by a capture's, as in `x.lemma`. Can be repeated."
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
@selection.continuous
@selection.head_rules
@selection.macros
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
    continuous: bool | None,
    head_rules: str | None,
    macros: str | None,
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
    compiled = Pattern(expand_macros(pattern, read_macros(macros)))
    asked = "jsonl" if json else "concordance" if concordance else to
    format = asked or format_for_suffix(output or "") or table_format(output) or "text"
    as_trees = trees or (format not in _REPORTS and not (count and asked is None))
    if group_by and (as_trees or format == "concordance"):
        raise MultipointerError("--group-by makes a table: write it as text, csv or jsonl")
    if as_trees and (count or format not in FORMATS):
        other = "--count" if count else format
        raise MultipointerError(f"the output can be trees or {other}, but not both")
    refuse_overwriting(output, [*(inputs or ["-"]), head_rules, macros], from_format)
    with selection.read_hits(
        inputs, from_format, encoding, skip_errors, empty, punctuation, continuous
    ) as read:
        first = next(read, None)
        keys = read_keys(group_by, compiled.names, first.document if first else None)
        fields = [key.field.removeprefix("head_") for key in keys if not key.is_place]
        read = with_distinct_documents(chain([first] if first else [], read))
        hits = selection.match_sentences(
            compiled, read, continuous, head_rules, skip_errors, limit, fields
        )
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
            if keys:
                _write_frequencies(hits, keys, format, output, out)
            elif count:
                print(sum(len(hit.matches or ()) for hit in hits), file=out)
            elif format == "jsonl":
                write_json_lines(match_records(hits), out)
            elif format in ("csv", "tsv"):
                columns = match_columns(compiled.names)
                with Spool(match_rows(hits), [*columns, "document"]) as rows:
                    write_csv(rows, rows.columns, set(columns) - {"id"}, format, output, out)
            elif format == "concordance":
                out.writelines(concordance_lines(hits, width, in_colour))
            else:
                out.writelines(match_lines(hits, in_colour))


def _write_frequencies(
    hits: Iterable[Hit], keys: Sequence[Key], format: str, output: str | None, out: TextIO
) -> None:
    rows, columns = count_matches(hits, keys), [key.column for key in keys]
    if format == "jsonl":
        write_json_lines(rows, out)
    elif format in ("csv", "tsv"):
        texts = [key.column for key in keys if not key.is_place]
        write_csv(rows, [*columns, *COUNTS], texts, format, output, out)
    else:
        out.writelines(table_lines(rows, columns))
