"""`multipointer parse`"""

import os
import sys
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from ..batch.chunks import Engine, Settings, make_chunks
from ..batch.corpus_reader import CorpusReader
from ..batch.files import fingerprint, plain_size
from ..batch.paragraphs import Lines
from ..batch.pieces import draw_pieces, write_pieces
from ..batch.records import Fields
from ..batch.reporting import Reporter
from ..batch.tables import TABLE_FORMATS
from ..errors import MultipointerError
from ..settings import GIVEN_NAMES, GREATEST_MAX_LENGTH, GREATEST_N_BEST, check_given
from ..treebanks.formats import COMPRESSIONS, FORMATS, format_for_suffix
from ..treebanks.inputs import PLAIN_FORMATS
from ..treebanks.output import is_standard_output
from . import options
from .overwriting import refuse_folder_in_input, refuse_overwriting

_READ = [*FORMATS, *TABLE_FORMATS]
_COMPRESSIONS = [suffix[1:] for suffix in COMPRESSIONS]
_SHARD_WORDS = 100_000

_MODEL_HELP = "a built-in model such as nl, an installed package, or a pipeline's folder."
_OUTPUT_HELP = (
    "A file, or a folder (OUT/) for shards that can be resumed. Default: standard output."
)
_FROM_HELP = f"One of {', '.join(_READ)}. Default: what the content shows."
_LENGTH_HELP = "Parse longer sentences in parts of N words. Default: the model's own limit."
_GIVEN_HELP = f"Keep what the input has of {', '.join(GIVEN_NAMES)}. Join several with commas."
_N_BEST_HELP = "Give each sentence its N best trees, which jsonl and spacy hold."
_PROCESSES_HELP = "How many workers. Default: 1, or with Ray all it has."
_THREADS_HELP = "The threads of each worker. Default: 1, or all cores for a transformer model."
_SHARD_HELP = f"Write a folder of shards of about N words. Default: {_SHARD_WORDS:,}."
_ADDRESS_HELP = "The Ray cluster to use. Default: RAY_ADDRESS, or else Ray on this machine."


@click.command(epilog=f"MODEL: {_MODEL_HELP}\n\n{options.INPUTS_HELP}")
@click.argument("model", metavar="MODEL")
@options.inputs
@click.option("--output", "-o", metavar="OUT", help=_OUTPUT_HELP)
@click.option("--from", "from_format", type=click.Choice(_READ), metavar="FORMAT", help=_FROM_HELP)
@options.to_format
@options.lines
@options.text_field
@options.id_field
@options.keep_fields
@options.encoding
@options.skip_errors
@options.continuous
@click.option("--given", multiple=True, metavar="NAMES", help=_GIVEN_HELP)
@click.option(
    "--n-best", type=click.IntRange(1, GREATEST_N_BEST), default=1, metavar="N", help=_N_BEST_HELP
)
@click.option(
    "--max-length", type=click.IntRange(1, GREATEST_MAX_LENGTH), metavar="N", help=_LENGTH_HELP
)
@click.option("--processes", type=click.IntRange(min=1), metavar="N", help=_PROCESSES_HELP)
@click.option("--threads", type=click.IntRange(min=1), metavar="N", help=_THREADS_HELP)
@click.option("--shard-size", type=click.IntRange(min=1), metavar="N", help=_SHARD_HELP)
@click.option("--compress", type=click.Choice(_COMPRESSIONS), help="Compress the shards.")
@click.option(
    "--engine", type=click.Choice(["local", "ray"]), default="local", help="What runs the workers."
)
@click.option("--address", metavar="HOST:PORT", help=_ADDRESS_HELP)
@click.option("--gpu", is_flag=True, help="Run the model on a GPU.")
def run(
    model: str,
    inputs: Sequence[str],
    output: str | None,
    from_format: str | None,
    to_format: str | None,
    lines: Lines | None,
    text_field: str,
    id_field: str,
    keep_fields: tuple[str, ...],
    encoding: str | None,
    skip_errors: bool,
    continuous: bool,
    given: tuple[str, ...],
    n_best: int,
    max_length: int | None,
    processes: int | None,
    threads: int | None,
    shard_size: int | None,
    compress: str | None,
    engine: str,
    address: str | None,
    gpu: bool,
) -> None:
    """Parse text, JSON Lines records, rows of CSV or TSV, or the words of a treebank.

    Without --to, the format is what the output's suffix shows, or else jsonl, which holds both
    trees. On a terminal the trees are drawn.
    """
    inputs = inputs or ["-"]
    given = _given_names(given)
    folder = _shard_folder(output, is_asked=bool(shard_size or compress))
    if folder is None:
        refuse_overwriting(output, inputs, "text")
    else:
        refuse_folder_in_input(folder, inputs)
    _check_engine(engine, address)
    format = to_format or _default_format(None if folder else output)
    reader = CorpusReader(
        inputs,
        format=from_format,
        encoding=encoding,
        lines=lines,
        fields=Fields(text_field, id_field, tuple(dict.fromkeys(keep_fields))),
        # In discbracket, the one file's name would follow every tree.
        names_lone_file=format != "discbracket",
        given=given,
    )
    reporter = Reporter(reader, skip_errors=skip_errors, has_shards=folder is not None)
    if "-" in inputs and sys.stdin.isatty():
        print("Type a text, and end it with Ctrl-D on a line of its own.", file=sys.stderr)
    items = reporter.items()

    options.use_one_thread()
    from ..batch.models import default_threads, model_folder

    weights = model_folder(model)
    if folder is None:
        refuse_overwriting(output, [weights], "text")
    # Ray gives each worker one core.
    threads = threads or (1 if engine == "ray" else default_threads(weights, processes or 1))
    settings = Settings(model, format, max_length, gpu, continuous, threads, given, n_best)
    to_terminal = is_standard_output(output) and sys.stdout.isatty()
    if to_terminal and format == "spacy":
        raise MultipointerError("a .spacy file cannot be shown on a terminal: name one with -o")
    show_progress = sys.stderr.isatty() and not to_terminal
    parse = reporter.watch(
        _make_engine(engine, settings, processes, address),
        show_progress=show_progress,
        n_bytes=plain_size(inputs) if show_progress else None,
    )

    if folder is not None:
        from ..batch.shards import write_shards

        job: dict[str, Any] = {"model": fingerprint([weights]), "input": fingerprint(inputs)}
        job |= {
            "from": from_format,
            "to": format,
            "lines": lines or "wrapped",
            "encoding": encoding,
        }
        job |= {"text-field": text_field, "id-field": id_field}
        job |= {"max-length": max_length, "compress": compress}
        # Off is `None`, which is also what a manifest without the key gives.
        job["continuous"] = continuous or None
        job["given"] = ",".join(given) or None
        job["n-best"] = n_best if n_best > 1 else None
        job["keep-field"] = " --keep-field ".join(keep_fields) or None
        summary = write_shards(items, parse, folder, job, shard_size or _SHARD_WORDS)
        print(summary, file=sys.stderr)
        return
    with closing(parse(make_chunks(items))) as results:
        pieces = (result.output for result in results)
        if to_terminal and to_format is None:
            draw_pieces(pieces)
        else:
            write_pieces(pieces, output, format)
    if reporter.n_rejected:
        print(f"Set aside {reporter.n_rejected:,} that could not be parsed.", file=sys.stderr)


def _given_names(values: Sequence[str]) -> tuple[str, ...]:
    """Return the names in one order, so that a resumed run may give them in another."""
    names = [name.strip() for value in values for name in value.split(",")]
    check_given(names)
    return tuple(name for name in GIVEN_NAMES if name in names)


def _shard_folder(output: str | None, *, is_asked: bool) -> Path | None:
    if output is None or is_standard_output(output):
        if is_asked:
            raise MultipointerError("--shard-size and --compress need a folder: add -o FOLDER/")
        return None
    if not (is_asked or output.endswith(("/", os.sep)) or os.path.isdir(output)):
        return None
    if Path(output).is_file():
        raise MultipointerError(f"{output} is a file, and shards need a folder")
    return Path(output)


def _check_engine(engine: str, address: str | None) -> None:
    if engine == "local" and address is not None:
        raise MultipointerError("--address names a Ray cluster: add --engine ray")
    if engine == "ray" and not (find_spec("ray") and find_spec("pyarrow")):
        raise MultipointerError('--engine ray needs Ray: pip install "spacy-multipointer[ray]"')


def _default_format(output: str | None) -> str:
    """Return the format that the suffix shows, but never one that drops the trees, as `.txt`."""
    shown = format_for_suffix(output or "")
    return "jsonl" if shown is None or shown in PLAIN_FORMATS else shown


def _make_engine(
    name: str, settings: Settings, n_workers: int | None, address: str | None
) -> Engine:
    if name == "ray":
        from ..batch.cluster import parse_on_ray

        return partial(parse_on_ray, settings=settings, n_workers=n_workers, address=address)
    from ..batch.processes import parse_locally

    return partial(parse_locally, settings=settings, n_processes=n_workers or 1)
