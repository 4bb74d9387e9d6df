"""What the page can ask of the server."""

import json
from base64 import b64encode
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS

from ..draw import printable
from ..errors import MultipointerError
from ..query.views import continuous_view
from . import edits
from .concordance import Concordance, example_patterns, searched_sentence
from .corpus import Corpus
from .downloads import PICTURE_FORMATS, TREEBANK_FORMATS, make_download
from .editor import Edit, Editor
from .labels import explain_all
from .models import MAX_CHARACTERS, Models
from .store import Store
from .views import read_source, view_of, write_source

MAX_PATTERN_LENGTH = 2_000

Reply = dict[str, Any]


class Arguments:
    """The fields of a request, each checked for its type as it is read."""

    def __init__(self, body: bytes) -> None:
        try:
            self._fields = json.loads(body)
            # Half of a surrogate pair is valid in JSON, but no text.
            json.dumps(self._fields, ensure_ascii=False).encode()
        except (ValueError, RecursionError):
            raise MultipointerError("the request is not JSON of valid text") from None

    def get(self, name: str, kind: type) -> Any:
        """Return the field `name`."""
        value = self._fields.get(name) if isinstance(self._fields, dict) else None
        if type(value) is not kind:
            raise MultipointerError(f'the request needs "{name}", of type {kind.__name__}')
        return value

    def get_list(self, name: str, kind: type) -> list[Any]:
        """Return the field `name`, whose items are of this kind."""
        values = self.get(name, list)
        if any(type(value) is not kind for value in values):
            raise MultipointerError(f'the items of "{name}" must be of type {kind.__name__}')
        return values


class Calls:
    """Each public method answers `POST /api/<its name>`."""

    def __init__(self, models: Models, corpus: Corpus | None, store: Store | None) -> None:
        self._models, self._named_corpus = models, corpus
        self._concordance = lru_cache(maxsize=8)(Concordance)
        # Loaded now, so that a wrong name is an error of the command.
        self._model = models[models.default]
        self._editor = corpus and store and Editor(corpus, store, self._model, models.default)

    def setup(self, _: Arguments) -> Reply:
        """Return what the page can offer."""
        corpus = self._named_corpus
        return {
            "models": self._models.names,
            "model": self._models.default,
            "maxCharacters": MAX_CHARACTERS,
            "pictureFormats": PICTURE_FORMATS,
            "treebankFormats": TREEBANK_FORMATS,
            "corpus": corpus and printable(corpus.name),
            "examples": corpus and example_patterns(corpus),
        }

    def progress(self, _: Arguments) -> Reply:
        """Return how much of the corpus is read, after a short wait for the rest."""
        corpus = self._corpus
        is_read = corpus.is_read.wait(0.3)
        return {
            "isRead": is_read,
            "isRanked": corpus.is_ranked,
            "nSentences": len(corpus.hits),
            "nWords": corpus.n_words,
            "fault": corpus.fault,
            "labels": explain_all([corpus.labels, self._model.labels]) if is_read else None,
        }

    def parse(self, arguments: Arguments) -> Reply:
        """Return the sentences of a text."""
        sentences = self._models[arguments.get("model", str)].parse_text(arguments.get("text", str))
        return {
            "sentences": [{"text": printable(s.text), "source": write_source(s)} for s in sentences]
        }

    def reading(self, arguments: Arguments) -> Reply:
        """Return the view of one of a sentence's best analyses, and that of the very best."""
        model, number = self._models[arguments.get("model", str)], arguments.get("number", int)
        readings = model.readings(read_source(arguments.get("source", str)))
        if not 0 <= number < len(readings):
            raise MultipointerError("the sentence has no such reading")
        reading = model.with_own_dependencies(readings[number], readings[0])
        view, best = (
            view_of(continuous_view(each) if arguments.get("continuous", bool) else each)
            for each in (reading, readings[0])
        )
        return {"view": view, "best": best, "count": len(readings), "source": write_source(reading)}

    def download(self, arguments: Arguments) -> Reply:
        """Return the sentences as a file."""
        sentences = list(map(read_source, arguments.get_list("sources", str)))
        if arguments.get("continuous", bool):
            sentences = list(map(continuous_view, sentences))
        name, data, losses = make_download(sentences, arguments.get("format", str))
        return {"name": name, "base64": b64encode(data).decode(), "losses": losses}

    def search(self, arguments: Arguments) -> Reply:
        """Search on, and return a page of the concordance."""
        if len(pattern := arguments.get("pattern", str)) > MAX_PATTERN_LENGTH:
            raise MultipointerError(f"a pattern can have {MAX_PATTERN_LENGTH:,} characters")
        concordance = self._concordance(self._corpus, pattern, arguments.get("continuous", bool))
        return concordance.page(max(0, arguments.get("page", int)))

    def hit(self, arguments: Arguments) -> Reply:
        """Return the view of a sentence of the corpus."""
        hits, place = self._corpus.hits, arguments.get("place", int)
        if not 0 <= place < len(hits):
            raise MultipointerError("this sentence is not in the corpus")
        return view_of(searched_sentence(hits[place], arguments.get("continuous", bool)))

    def open(self, arguments: Arguments) -> Reply:
        """Return the state of a sentence to correct, or for an empty key of the next."""
        return self._ready_editor().open(arguments.get("key", str))

    def edit(self, arguments: Arguments) -> Reply:
        """Change a sentence, save it, and return its new state."""
        editor, action = self._ready_editor(), arguments.get("action", str)
        version = arguments.get("key", str), arguments.get("revision", str)
        if action in ("undo", "redo"):
            return editor.undo(*version, redo=action == "redo")
        if action == "reset":
            return editor.reset(*version)
        if action == "done":
            return editor.edit(
                *version, partial(replace, is_done=arguments.get("isDone", bool)), False
            )
        # Nothing else rests on a word's lemma or features.
        is_local = action == "set" and arguments.get("field", str) in ("lemma", "morph")
        parse_again = arguments.get("parseAgain", bool) and not is_local
        return editor.edit(*version, _read_edit(action, arguments), parse_again)

    @property
    def _corpus(self) -> Corpus:
        if self._named_corpus is None:
            raise MultipointerError("there is no corpus: name one after `multipointer serve`")
        return self._named_corpus

    def _ready_editor(self) -> Editor:
        self._corpus.is_read.wait()
        assert self._editor
        return self._editor


def _read_edit(action: str, arguments: Arguments) -> Edit:
    get, nodes = arguments.get, arguments.get_list("nodes", int)
    if action == "move":
        return lambda correction: edits.move(correction, nodes, get("target", int))
    if action == "make":
        return lambda correction: edits.make_phrase(correction, nodes, get("label", str))
    if action == "release":
        return lambda correction: edits.release(correction, nodes)
    if len(nodes) != 1:
        raise MultipointerError("choose one word or phrase")
    if action == "remove":
        return lambda correction: edits.remove_phrase(correction, nodes[0])
    if action == "head":
        return lambda correction: edits.set_head(correction, nodes[0], get("target", int))
    if action == "set":
        field, value = get("field", str), get("value", str).strip()
        if field == "pos" and value not in UNIVERSAL_TAGS:
            raise MultipointerError("the part of speech must be one of UD's, such as NOUN or VERB")
        return lambda correction: edits.set_value(correction, nodes[0], field, value)
    raise MultipointerError("there is no such action")
