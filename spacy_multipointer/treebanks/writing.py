"""Write sentences in any format, and say once what it cannot hold."""

import os
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError, MultipointerError, MultipointerWarning
from ..trees import Sentence, Tree
from ..trees.transforms.empties import drop_empty
from .docbin import doclike_to_sentences, has_stored_trees, write_docbin
from .formats import Layer, format_for_suffix, get_format, uncompressed_name
from .formats.common import UnwritableError
from .formats.layers import describe_layers, find_layers
from .formats.limits import check_size
from .formats.penn import reads_back
from .inputs import ErrorHandler
from .output import Destination, is_standard_output, open_binary_output, open_output

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

_BRACKET_MODULES = ("bracket", "discbracket")
_ARCHIVES = (".zip", ".tar", ".tgz")


def write_treebank(
    sentences: "Iterable[Sentence | Doc | Span] | Sentence | Doc | Span",
    destination: Destination = None,
    *,
    format: str | None = None,
    all_functions: bool = False,
    warn: bool = True,
    on_error: ErrorHandler | None = None,
) -> None:
    """Write to a file, which is replaced only on success, or for `None` and `-` to standard output.

    `format` defaults to what the suffix shows, and failing that to `discbracket`, or `conllu` for
    sentences without a constituent tree. Bracket formats join upper-case functions to their labels
    (`NP-SBJ`), as is the custom, and Alpino's lower-case ones only with `all_functions`. With
    `warn`, one warning names the layers that were left out, and Docs without stored trees. A
    sentence that the format cannot hold raises `InputError`, unless `on_error` takes it: then
    writing goes on with the next.
    """
    bare: dict[int, bool] = {}
    given = _as_sentences(sentences, bare)
    if format is None and destination is not None:
        format = format_for_suffix(os.fspath(destination))
    wants_trees = format is None or Layer.CONSTITUENTS in get_format(format).holds
    if format is None:
        first = list(islice(given, 1))
        format = "conllu" if first and first[0].tree is None else "discbracket"
        given = chain(first, given)
    _check_destination(destination, format)
    fitter = Fitter(format, all_functions)
    try:
        _write(fitter.fit(given, on_error), destination, format)
    except UnwritableError as error:
        hint = f". {_describe_bare_docs(bare)}" if bare else ""
        raise fitter.place(UnwritableError(f"{error}{hint}")) from None
    # Where the tokens' own arcs are all that the format holds, nothing is missing.
    bare = {number: has_arcs for number, has_arcs in bare.items() if wants_trees or not has_arcs}
    if warn and (
        message := "; also ".join(
            filter(None, [_describe_bare_docs(bare), fitter.describe_losses()])
        )
    ):
        warnings.warn(message, MultipointerWarning, stacklevel=2)


def _describe_bare_docs(bare: Collection[int]) -> str:
    if not bare:
        return ""
    which = (
        f"Doc {min(bare)} has"
        if len(bare) == 1
        else f"Doc {min(bare)} and {len(bare) - 1} more have"
    )
    return (
        f"{which} no stored trees, which spaCy drops from a parsed Doc unless it is given "
        "`DocBin(store_user_data=True)`, `Span.as_doc(copy_user_data=True)` or "
        '`Doc.to_json(underscore=["multipointer_data"])`'
    )


def _as_sentences(given: Any, bare: dict[int, bool]) -> Iterator[Sentence]:
    """Yield the sentences. `bare` notes each Doc without stored trees, and whether it has arcs."""
    # A Doc or a Span would pass for a series, of tokens.
    is_single = isinstance(given, Sentence | str) or hasattr(given, "char_span")
    for number, item in enumerate([given] if is_single else given, start=1):
        if isinstance(item, Sentence):
            yield item
            continue
        if (sentences := doclike_to_sentences(item)) and not has_stored_trees(item):
            bare[number] = all(sentence.dependencies for sentence in sentences)
        yield from sentences


def _write(fitted: Iterator[Sentence], destination: Destination, format: str) -> None:
    if format == "spacy":
        with open_binary_output(destination) as binary, _refusing_surrogates():
            binary.write(write_docbin(fitted))
    elif _is_folder(destination):
        from .folders import write_alpino_folder

        with _refusing_surrogates():
            write_alpino_folder(fitted, Path(destination or ""))
    else:
        with open_output(destination) as file, _refusing_surrogates():
            file.writelines(get_format(format).write(fitted))


@contextmanager
def _refusing_surrogates() -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError as error:
        character = error.object[error.start : error.end]
        raise UnwritableError(f"{character!r} is no character that UTF-8 can hold") from None


def _check_destination(destination: Destination, format: str) -> None:
    name = os.fspath(destination or "")
    if _is_folder(destination):
        if format != "alpino":
            raise MultipointerError(f"{name} is a folder: name a file, or write alpino into it")
    elif uncompressed_name(name).suffix.lower() in _ARCHIVES:
        raise MultipointerError(
            f"{name}: archives are read but not written: name a file such as trees.export.gz"
        )


def _is_folder(destination: Destination) -> bool:
    if destination is None or is_standard_output(destination):
        return False
    return os.path.isdir(destination) or os.fspath(destination).endswith(("/", os.sep))


class Fitter:
    """Takes from sentences what would be misread in a format, and notes all that it loses."""

    def __init__(self, name: str, all_functions: bool) -> None:
        self._name, self._format = name, get_format(name)
        self._is_brackets = self._format.module in _BRACKET_MODULES
        self._all_functions = all_functions
        self._lost = Layer(0)
        self._lost_functions = False
        self._n_wordless = 0
        self._misread = ""
        self._has_space_words = False
        self._latest: tuple[int, str | None] = 0, None

    def fit(
        self, sentences: Iterable[Sentence], on_error: ErrorHandler | None = None
    ) -> Iterator[Sentence]:
        """Yield the sentences as the format can hold them.

        With `on_error`, each is written once as a trial, since a writer that fails cannot go on.
        """
        for number, sentence in enumerate(sentences, start=1):
            self._latest = number, sentence.id
            try:
                fitted = self._fit(sentence)
                if on_error is not None and fitted.words:
                    self._try_writing(fitted)
            except UnwritableError as error:
                if on_error is None:
                    raise
                on_error(self.place(error))
                continue
            if fitted.words:
                yield fitted
            else:
                self._n_wordless += 1

    def place(self, error: UnwritableError) -> InputError:
        """Return the error as one of the latest sentence."""
        number, id = self._latest
        return InputError(f"sentence {number}{f' (id {id})' if id else ''}: {error}")

    def _try_writing(self, sentence: Sentence) -> None:
        format = get_format("jsonl") if self._name == "spacy" else self._format
        with _refusing_surrogates():
            "".join(format.write([sentence])).encode()

    def _fit(self, sentence: Sentence) -> Sentence:
        if not all(word.text for word in sentence.words):
            raise UnwritableError("it has a word without text")
        if sentence.words:
            try:
                check_size(sentence)
            except InputError as error:
                raise UnwritableError(f"it could not be read back: {error}") from None
        lost = find_layers(sentence) & ~self._format.holds
        self._lost |= lost
        if Layer.EMPTY_ELEMENTS in lost:
            sentence = drop_empty(sentence)
        if self._is_brackets and sentence.tree is not None and not self._all_functions:
            sentence = self._without_lower_case_functions(sentence, sentence.tree)
        if self._is_brackets and sentence.tree is not None:
            self._misread = self._misread or _first_misread(sentence, sentence.tree)
        if self._name == "spacy":
            self._has_space_words |= any(word.text.isspace() for word in sentence.words)
        return sentence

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
        if self._n_wordless:
            parts.append(f"dropped the sentences that are left without words ({self._n_wordless})")
        if self._has_space_words:
            parts.append("words of white space alone will not read back from spacy")
        if self._misread:
            parts.append(f"some labels will not read back from {self._name}, as {self._misread}")
        return "; also ".join(parts)


def _first_misread(sentence: Sentence, tree: Tree) -> str:
    tags = [word.tag for word in sentence.words]
    for node, tag in zip_longest(tree.nodes, tags):
        label = tag or node.label
        if label and not reads_back(label, node.function, bool(tag)):
            return repr(label) + (f" with the function {node.function!r}" if node.function else "")
    return ""
