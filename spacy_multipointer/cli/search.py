"""`multipointer search`"""

import os
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

import click

from ..draw import printable
from ..query import Pattern
from ..query.report import Hit, mark_words, node_text, write_csv, write_json_lines
from ..treebanks import open_output
from ..treebanks.output import is_standard_output
from . import options, selection

_SUFFIXES = {".jsonl": "jsonl", ".json": "jsonl", ".csv": "csv"}
_TO_HELP = "Default: what the output's suffix shows, or else text."


@click.command(epilog=f"PATTERN: such as 'NP{{gap}} < REL=clause'.\n\n{options.INPUTS_HELP}")
@click.argument("pattern")
@options.inputs
@options.output
@click.option("--count", is_flag=True, help="Only the number of matches.")
@click.option("--to", type=click.Choice(["text", "jsonl", "csv"]), help=_TO_HELP)
@click.option("--json", is_flag=True, help="Short for --to jsonl.")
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
    to: str | None,
    json: bool,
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
    report = "jsonl" if json else to or _report_for(output)
    with (
        selection.read_hits(inputs, from_format, encoding, skip_errors, empty, punctuation) as read,
        open_output(output) as out,
    ):
        hits = islice(selection.find_hits(compiled, read, head_rules), limit)
        if count:
            print(sum(len(hit.matches) for hit in hits), file=out)
        elif report == "jsonl":
            write_json_lines(hits, out)
        elif report == "csv":
            # Excel reads a file as UTF-8 only if it starts with a byte order mark.
            out.write("" if is_standard_output(output) else "\ufeff")
            write_csv(hits, compiled.names, out)
        else:
            is_terminal = out.isatty() and not os.environ.get("NO_COLOR")
            _write_lines(hits, out, color == "always" or (color == "auto" and is_terminal))


def _report_for(output: str | None) -> str:
    # The last suffix may be that of a compression.
    suffixes = Path((output or "").lower()).suffixes[:-3:-1]
    return next((_SUFFIXES[suffix] for suffix in suffixes if suffix in _SUFFIXES), "text")


def _write_lines(hits: Iterable[Hit], out: TextIO, in_colour: bool) -> None:
    def paint(text: str, colour: str) -> str:
        return click.style(text, fg=colour, bold=colour == "red") if in_colour else text

    for source, number, sentence, matches in hits:
        place = paint(f"{printable(source)}:{number}:", "cyan")
        for node, captures in matches:
            pieces = list(map(printable, mark_words(sentence, node)))
            pieces[1::2] = [paint(f"[{piece}]", "red") for piece in pieces[1::2]]
            for name, other in captures.items():
                pieces += ["\t", paint(f"{name}=", "cyan"), printable(node_text(sentence, other))]
            print(place, "".join(pieces), file=out)
