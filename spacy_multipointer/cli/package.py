"""`multipointer package`"""

import re
from pathlib import Path

import click

from ..errors import MultipointerError

_BUILT_IN_HELP = (
    "Copy it into the plugin itself: as LANG, or as LANG_trf and without its base if the name ends "
    "in _trf."
)


@click.command()
@click.argument("model", type=click.Path(path_type=Path))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), required=False)
@click.option("--output", "-o", type=click.Path(file_okay=False, path_type=Path), hidden=True)
@click.option("--name", default="multipointer_sm", help="It follows the language's code.")
@click.option("--version", default="0.1.0", help="The wheel's version.")
@click.option("--license", default="", help="Your licence for it. One that it already has stays.")
@click.option("--card", default="", metavar="FILE", help="Markdown that describes the model.")
@click.option("--built-in", is_flag=True, help=_BUILT_IN_HELP)
@click.option("--base", default="", help="The hub's name for a transformer that was a folder.")
def run(
    model: Path,
    folder: Path | None,
    output: Path | None,
    name: str,
    version: str,
    license: str,
    card: str,
    built_in: bool,
    base: str,
) -> None:
    """Make a trained MODEL small, and build its wheel in FOLDER, by default `packages`."""
    if card and not Path(card).is_file():
        raise MultipointerError(f"There is no file {card}. Correct the name of the card.")

    if not name.isidentifier():
        raise MultipointerError(
            f"The name {name!r} could not be imported. Use letters, digits and _."
        )
    if not re.fullmatch(r"\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+[a-z\d.]+)?", version):
        raise MultipointerError(f"{version!r} is no version for a wheel. Use one such as 1.0.0.")

    from ..workflows.package import package_model

    wheels = folder or output or (None if built_in else Path("packages"))
    meta = {"name": name, "version": version} | ({"license": license} if license else {})
    package_model(model, wheels, meta, card=card, built_in=built_in, base=base)
