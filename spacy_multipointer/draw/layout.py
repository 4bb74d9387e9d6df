"""The pictures of a figure: one for each tree that is asked for."""

from .constituents import ConstituentLayout
from .dependencies import lay_out_dependencies, lay_out_words
from .figure import Figure, Layer
from .limits import naming
from .picture import Metrics, Picture


def lay_out(figure: Figure, layer: Layer | None, metrics: Metrics) -> list[Picture]:
    """By default the constituent tree, or else the dependencies, or else the bare words."""
    tree, dependencies = figure.sentence.tree, figure.sentence.dependencies
    pictures = []
    with naming(figure):
        if tree is not None and layer != "dependencies":
            pictures.append(ConstituentLayout(figure, tree, metrics).picture())
        if dependencies is not None and layer != "constituents" and (layer or not pictures):
            pictures.append(lay_out_dependencies(figure, dependencies, metrics))
    return pictures or [lay_out_words(figure, metrics)]
