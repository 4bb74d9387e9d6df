"""The `multipointer` command."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

import click

from ..errors import MultipointerError

# Each is a module of this package with a command `run`, and `_` in place of `-`.
COMMANDS = (
    "parse",
    "convert",
    "evaluate",
    "search",
    "measure",
    "draw",
    "serve",
    "reorder",
    "restore",
    "inspect",
    "init-config",
    "train",
    "distill",
    "package",
)


def main() -> None:
    """Run the command line. What the user can put right is one message, without a traceback."""
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    # On its way out, Python would spend a second looking for garbage among torch's objects.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
    try:
        with _unwinding_when_stopped():
            asked = sys.argv[1:2]
            # On Windows, click would replace a pattern such as `*` with the names of files.
            expands = asked not in (["search"], ["draw"])
            _build_app(asked)(prog_name="multipointer", windows_expand_args=expands)
    except BrokenPipeError:
        # The reader has gone, as with `| head`.
        _discard_standard_output()
        sys.exit(1)
    except MultipointerError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        if error.filename == "<stdout>":
            _discard_standard_output()
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}")


def _discard_standard_output() -> None:
    """Send standard output nowhere, so that Python does not fail again when it flushes."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def _unwinding_when_stopped() -> Iterator[None]:
    """Let SIGTERM and SIGHUP end the process only after its temporary files are removed."""
    received: list[int] = []
    own_process = os.getpid()

    def stop(number: int, _: object) -> None:
        if os.getpid() != own_process:
            # A forked worker has nothing to remove.
            os._exit(128 + number)
        if not received:
            received.append(number)
            sys.exit(128 + number)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # Under nohup, SIGHUP is ignored and must stay so.
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    for number in numbers:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


def _print_version(context: click.Context, _: click.Parameter, is_given: bool) -> None:
    if is_given:
        from importlib.metadata import version

        from ..ml.compilation import describe_kernels

        click.echo(f"spacy-multipointer {version('spacy-multipointer')}")
        click.echo(f"kernels: {describe_kernels()}")
        context.exit()


def _build_app(asked: list[str]) -> click.Group:
    """Return the commands. They use click, since typer starts slower than `convert` runs."""
    app = click.Group(
        help="Parse text; convert, score, search, measure, draw and correct trees; train models.",
        context_settings={"show_default": True, "max_content_width": 100},
        params=[
            click.Option(
                ["--version"],
                is_flag=True,
                expose_value=False,
                callback=_print_version,
                help="Show the version and the kernels in use, and exit.",
            )
        ],
    )
    # Only the command that is asked for is imported, so that it starts at once.
    for name in [name for name in COMMANDS if name in asked] or COMMANDS:
        app.add_command(import_module(f"{__name__}.{name.replace('-', '_')}").run, name)
    return app
