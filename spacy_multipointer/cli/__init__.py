"""The `multipointer` command."""

import os
import sys
import warnings
from importlib import import_module

import click

from ..errors import MultipointerError

# Each is a module of this package with a command `run`, and `_` in place of `-`.
COMMANDS = (
    "parse",
    "convert",
    "evaluate",
    "search",
    "draw",
    "reorder",
    "restore",
    "inspect",
    "init-config",
)


def main() -> None:
    """Run the command line. What the user can put right is one message, without a traceback."""
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        _build_app(sys.argv[1:2])(prog_name="multipointer")
    except BrokenPipeError:
        # The reader has gone, as with `| head`. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except MultipointerError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}")


def _build_app(asked: list[str]) -> click.Group:
    """With click, since typer alone takes longer to start than converting a file does."""
    app = click.Group(
        help="Parse text, and convert, score, search and draw trees.",
        context_settings={"show_default": True, "max_content_width": 100},
    )
    # Only the command that is asked for is imported, so that it starts at once.
    for name in [name for name in COMMANDS if name in asked] or COMMANDS:
        app.add_command(import_module(f"{__name__}.{name.replace('-', '_')}").run, name)
    return app
