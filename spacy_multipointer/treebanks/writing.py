"""Write sentences in any format, and say once what it cannot hold."""

import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from ..errors import MultipointerError, MultipointerWarning
from ..formats import Layer, format_for_suffix, get_format
from ..formats.layers import describe_layers, find_layers
from ..transforms.empties import drop_empty
from ..trees import Sentence, Tree
from .docbin import write_docbin
from .output import Destination, is_standard_output, open_binary_output, open_output

__all__ = ["write_treebank"]

_BRACKET_MODULES = ("bracket", "discbracket")


def write_treebank(
    sentences: Iterable[Sentence],
    destination: Destination = None,
    *,
    format: str | None = None,
    all_functions: bool = False,
    warn: bool = True,
) -> None:
    """Write to a file, which is replaced only on success, or for `None` and `-` to standard output.

    `format` defaults to what the suffix shows, and failing that to `discbracket`, or `conllu` for
    sentences without a constituent tree. Bracket formats join upper-case functions to their labels
    (`NP-SBJ`), as is the custom, and Alpino's lower-case ones only with `all_functions`. With
    `warn`, one warning names the layers that were left out.
    """
    sentences = iter(sentences)
    if format is None and destination is not None:
        format = format_for_suffix(os.fspath(destination))
    if format is None:
        first = list(islice(sentences, 1))
        format = "conllu" if first and first[0].tree is None else "discbracket"
        sentences = chain(first, sentences)
    fitter = _Fitter(format, all_functions)
    fitted = fitter.fit(sentences)
    if format == "spacy":
        with open_binary_output(destination) as binary:
            binary.write(write_docbin(fitted))
    elif format == "alpino" and _is_folder(destination):
        from .folders import write_alpino_folder

        write_alpino_folder(fitted, Path(destination or ""))
    else:
        with open_output(destination) as file:
            file.writelines(get_format(format).write(fitted))
    if warn and (message := fitter.describe_losses()):
        warnings.warn(message, MultipointerWarning, stacklevel=2)


def _is_folder(destination: Destination) -> bool:
    if destination is None or is_standard_output(destination):
        return False
    return os.path.isdir(destination) or os.fspath(destination).endswith(("/", os.sep))


class _Fitter:
    """Takes from sentences what would be misread in a format, and notes all that it loses."""

    def __init__(self, name: str, all_functions: bool) -> None:
        self._name, self._format = name, get_format(name)
        self._upper_case_only = self._format.module in _BRACKET_MODULES and not all_functions
        self._lost = Layer(0)
        self._lost_functions = False

    def fit(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        cannot_hold = ~self._format.holds
        for number, sentence in enumerate(sentences, start=1):
            if not all(word.text for word in sentence.words):
                raise MultipointerError(f"sentence {sentence.id or number} has a word without text")
            lost = find_layers(sentence) & cannot_hold
            self._lost |= lost
            if Layer.EMPTY_ELEMENTS in lost:
                sentence = drop_empty(sentence)
            if self._upper_case_only and sentence.tree is not None:
                sentence = self._without_lower_case_functions(sentence, sentence.tree)
            if sentence.words:
                yield sentence

    def _without_lower_case_functions(self, sentence: Sentence, tree: Tree) -> Sentence:
        unwanted = {f for f in {node.function for node in tree.nodes} if f and f.islower()}
        if not unwanted:
            return sentence
        self._lost_functions = True
        nodes = (n._replace(function=None) if n.function in unwanted else n for n in tree.nodes)
        return replace(sentence, tree=replace(tree, nodes=tuple(nodes)))

    def describe_losses(self) -> str:
        parts = []
        if self._lost:
            parts.append(f"dropped what {self._name} cannot hold: {describe_layers(self._lost)}")
        if self._lost_functions:
            parts.append(
                "dropped the functions (`convert --functions keep` joins them to the labels)"
            )
        return "; also ".join(parts)
