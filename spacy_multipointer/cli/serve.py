"""`multipointer serve`"""

import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import click

from ..errors import MultipointerError
from ..query.report import Hit
from . import options, selection
from .overwriting import refuse_folder_in_input, refuse_overwriting

_CORPUS_HELP = "CORPUS: a treebank or a parsed corpus, as a file, a folder or an archive."
_MODEL_HELP = (
    "A built-in model, a folder or a package, with which corrected sentences are parsed again. "
    "Default: the small one for the corpus's language, or en."
)
_CORRECTIONS_HELP = "Where to save the corrections. Default: CORPUS.corrections.jsonl."


@click.command(epilog=_CORPUS_HELP)
@click.argument("corpus", required=False, type=click.Path(path_type=Path))
@click.option("--model", metavar="MODEL", help=_MODEL_HELP)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="0 for any free one."
)
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@click.option(
    "--corrections",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help=_CORRECTIONS_HELP,
)
@selection.empty
@selection.punctuation
@options.from_format
@options.encoding
@options.skip_errors
def run(
    corpus: Path | None,
    model: str | None,
    port: int,
    no_browser: bool,
    corrections: Path | None,
    empty: str,
    punctuation: str,
    from_format: str | None,
    encoding: str | None,
    skip_errors: bool,
) -> None:
    """Try the parser, search a corpus and correct its trees, on a local web page."""
    if corrections and not corpus:
        raise MultipointerError("--corrections belongs to a corpus: name that too")
    if corpus and from_format == "text":
        # It would be cut at spaces alone, and the page cannot mend words.
        raise MultipointerError(
            f"{corpus} is plain text: make a corpus of it with `multipointer parse` first"
        )

    def read() -> Iterator[Hit]:
        with selection.read_hits(
            [str(corpus)], from_format, encoding, skip_errors, empty, punctuation, False
        ) as hits:
            yield from hits

    path = _corrections_path(corpus, corrections) if corpus else None
    options.use_one_thread()
    import webbrowser

    from ..serve.app import make_app
    from ..serve.corpus import Corpus
    from ..serve.models import Models
    from ..serve.server import Server
    from ..serve.store import Store

    store = Store(path) if path else None
    sentences = Corpus(str(corpus), read()) if corpus else None
    models = Models(model, [hit.sentence for hit in sentences.sample] if sentences else ())
    with Server(make_app(models, sentences, store), port) as server, suppress(KeyboardInterrupt):
        # Otherwise each full collection visits all of spaCy.
        gc.freeze()
        if sentences:
            # A request that has let go of the interpreter waits this long for the reading thread.
            sys.setswitchinterval(0.0005)
            threading.Thread(target=sentences.read_on, daemon=True).start()
        click.echo(f"The page is at {server.url} (stop it with Ctrl-C)")
        if not no_browser:
            # A browser that runs in the terminal returns only when it is closed.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()


def _corrections_path(corpus: Path, named: Path | None) -> Path:
    if not (corpus.is_file() or corpus.is_dir()):
        raise MultipointerError(f"{corpus}: there is no such file or folder")
    # The corpus's suffix is kept, since the files of two layers often share a stem.
    beside = corpus.resolve() if corpus.name in ("", "..") else corpus
    path = named or beside.with_name(f"{beside.name}.corrections.jsonl")
    if path.suffix != ".jsonl":
        raise MultipointerError(f"the corrections are JSON Lines: end {path} in .jsonl")
    refuse_overwriting(str(path), [corpus])
    refuse_folder_in_input(path, [str(corpus)])
    if path.parent.is_dir() and not os.access(path.parent, os.W_OK):
        remedy = "to save corrections, name a file elsewhere with --corrections"
        click.echo(f"Warning: {path.parent.resolve()} is read-only: {remedy}", err=True)
    return path
