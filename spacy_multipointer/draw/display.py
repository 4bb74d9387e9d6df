"""Pictures of parsed text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any, get_args

from ..errors import MultipointerError
from ..trees import Sentence
from . import IMAGE_FORMATS, Figure, Layer, PictureFormat, Tags, write_pictures

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

    from ..tokens.views.constituent import Constituent

    Drawable = Doc | Span | Constituent | Sentence


def render(
    source: "Drawable | Iterable[Drawable]",
    format: PictureFormat = "svg",
    *,
    layer: Layer | None = None,
    tags: Tags = "short",
    context: bool = False,
    width: int | None = None,
    fonts: Sequence[str | PathLike[str]] = (),
) -> Any:
    """Draw a Doc, Span, Token, Constituent or Sentence, or several, and return the picture.

    `format` is `svg`, `text`, `html` (a page), `tikz` (bare pictures) or `tex` (a document), which
    give a string, or `png` or `pdf`, which give bytes. Those two use the TrueType files in `fonts`
    before their own.

    `layer` is `constituents`, `dependencies` or `both`: by default both on a page, and otherwise
    the first that the sentence has. `tags` is `short`, `full` or `none`. With `context`, a
    Constituent is highlighted in its sentence, as a Span or Token always is. Text that is wider
    than `width` columns is cut into strips. TikZ pictures shrink to fit the line, unless it is 0.
    """
    _check("format", format, get_args(PictureFormat))
    _check("layer", layer, (*get_args(Layer), None))
    _check("tags", tags, get_args(Tags))
    if width is not None and width < 0:
        raise MultipointerError(f"`width` is {width}: use a number of columns, or 0 for no limit")
    figures = (replace(figure, tags=tags) for figure in _figures(source, layer, context))
    if format in IMAGE_FORMATS:
        from .images import write_image

        return write_image(
            figures, format, layer, [fonts] if isinstance(fonts, str | PathLike) else fonts
        )
    return "".join(write_pictures(figures, format, layer=layer, width=width))


def _check(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise MultipointerError(f"`{name}` is {value!r}: use {', '.join(map(repr, choices))}")


def _figures(source: Any, layer: Layer | None, context: bool) -> Iterator[Figure]:
    if isinstance(source, Sentence):
        yield Figure(source)
    elif hasattr(source, "doc"):
        yield from _doc_figures(source, layer, context)
    elif isinstance(source, Iterable) and not isinstance(source, str | bytes):
        for item in source:
            yield from _figures(item, layer, context)
    else:
        raise MultipointerError(
            f"cannot draw {source!r:.40}: give a Doc, a Span, a Constituent or a Sentence"
        )


def _doc_figures(source: Any, layer: Layer | None, context: bool) -> Iterator[Figure]:
    # Here, so that drawing a treebank's sentences does not wait for spaCy.
    from spacy.tokens import Doc, Token

    from ..tokens.conversion import doc_to_sentences, entry_to_sentence
    from ..tokens.storage.entries import overlapping_entries
    from ..tokens.views.constituent import Constituent, locate

    if isinstance(source, Constituent):
        sentence, node = locate(source, dependencies=layer != "constituents")
        whole = context or source.parent is None
        yield Figure(sentence, None if whole else node, highlight=[node] if context else ())
        return
    # The tokens' own heads are a tree to draw, whichever layers were stored.
    has_arcs = layer != "constituents" and source.doc.has_annotation("DEP")
    if has_arcs and isinstance(source, Doc):
        yield from map(Figure, doc_to_sentences(source))
        return
    span = source.doc[source.i : source.i + 1] if isinstance(source, Token) else source[:]
    needed = layer if layer == "dependencies" else "constituents"
    for entry in overlapping_entries(span, None if has_arcs else needed):
        inside = [word for word, row in enumerate(entry.rows) if span.start <= row < span.end]
        highlight = inside if len(inside) < len(entry.rows) else ()
        sentence = entry_to_sentence(span.doc, entry, dependencies=layer != "constituents")
        yield Figure(sentence, highlight=highlight)
