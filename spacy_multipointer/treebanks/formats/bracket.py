"""Penn Treebank brackets: `(S (NP-SBJ (PRP It)) (VP (VBD snowed)))`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ...errors import InputError
from ...trees import Sentence
from .bracket_blocks import TreeBlock, read_blocks
from .bracket_trees import format_brackets, parse_brackets
from .common import UnwritableError, quote, require_tree
from .dialects import (
    has_lemmas,
    is_separator,
    speaker_code,
    with_lemmas_as_features,
    without_colons,
)
from .historical import HistoricalParser, is_historical, may_be_historical
from .penn import escape_word
from .untagged import INDEXED_WORD, is_phrase_label, parse_untagged


def read(
    lines: Iterable[str], head: Sequence[str] = (), is_psd: bool = False
) -> Iterator[Sentence | InputError]:
    """Yield the sentences. `head` repeats the first lines, which show the file's dialect."""
    parser = _BlockParser(is_psd, has_lemmas("".join(head)))
    may_be_psd = may_be_historical("".join(head))
    for _ in read_blocks(head, parser):
        if parser.is_historical or (parser.has_tags and not may_be_psd):
            break
    parser.start_again()
    return read_blocks(lines, parser)


class _BlockParser:
    """Reads the blocks of one file. A dialect that one has shown holds for those that follow."""

    def __init__(self, is_historical: bool, has_lemmas: bool) -> None:
        self._has_lemmas = has_lemmas
        self.is_historical = is_historical
        # Beside a tree in which all words have tags, one that lacks some is taken to be damaged.
        self.has_tags = False
        self._lacks_tags = False
        self.start_again()

    def start_again(self) -> None:
        self._parse_historical = HistoricalParser()
        self._speaker: str | None = None

    def __call__(self, block: TreeBlock) -> list[Sentence]:
        if block.tail.lstrip().startswith(("(", ")")):
            return self._parse(block.text + block.tail, block.line)
        sentences = self._parse(block.text, block.line)
        if len(sentences) == 1 and (speaker := speaker_code(sentences[0])):
            self._speaker = speaker
            return []
        if sentences and self._speaker:
            comments = (f"CODE {self._speaker}", *sentences[0].comments)
            sentences[0], self._speaker = replace(sentences[0], comments=comments), None
        if sentences and block.id is not None:
            sentences[0] = replace(sentences[0], id=block.id)
        if sentences and block.tail:
            comments = (*sentences[-1].comments, block.tail.strip())
            sentences[-1] = replace(sentences[-1], comments=comments)
        return sentences

    def _parse(self, text: str, line: int) -> list[Sentence]:
        if is_separator(text):
            return []
        text = with_lemmas_as_features(text) if self._has_lemmas else without_colons(text)
        if (self.is_historical or may_be_historical(text)) and _is_balanced(text):
            self.is_historical = self.is_historical or is_historical(text, line)
            if self.is_historical:
                return self._parse_historical(text, line)
        try:
            sentences = parse_brackets(text, line)
        except InputError:
            if _is_balanced(text) and (untagged := self._parse_untagged(text, line)):
                return untagged
            raise
        if self.has_tags:
            return sentences
        tags = [word.tag for word in sentences[0].words]
        is_phrase = [tag is None or is_phrase_label(tag) for tag in tags]
        self.has_tags = not any(is_phrase)
        # `(S (NP John) (VP left))` has no tags either. A lone `NP` is also a tag of some taggers.
        is_untagged = all(is_phrase) and all(tags) and (self._lacks_tags or len(tags) > 1)
        return (is_untagged and self._parse_untagged(text, line)) or sentences

    def _parse_untagged(self, text: str, line: int) -> list[Sentence] | None:
        sentences = parse_untagged(text, line, may_mix=not self.has_tags)
        if sentences and not any(word.tag for word in sentences[0].words):
            self._lacks_tags = True
        return sentences


def _is_balanced(text: str) -> bool:
    return text.count("(") == text.count(")")


def parse_tree(text: str) -> Sentence:
    """Read one tree, on any number of lines."""
    sentences = parse_brackets(text.replace("\r", " "))
    if len(sentences) != 1:
        raise InputError(f"expected one tree, but found {len(sentences)}")
    return sentences[0]


def write(sentences: Iterable[Sentence]) -> Iterator[str]:
    return (format_tree(sentence) + "\n" for sentence in sentences)


def format_tree(sentence: Sentence) -> str:
    """Return the tree on one line. Crossing branches are refused."""
    if require_tree(sentence).is_discontinuous:
        raise UnwritableError(
            f"the sentence {quote(sentence.text)} has crossing branches, which plain brackets "
            "cannot hold: write discbracket, or ask for trees without them, with `--continuous` "
            'on `parse` and `convert` or `config={"continuous": True}` on the `multipointer` pipe'
        )
    leaves = [escape_word(word.text, penn=True) for word in sentence.words]
    if all(map(INDEXED_WORD.match, leaves)):
        # These words would make the tree pass for discbracket.
        leaves = [leaf.replace("=", "#x3D#", 1) for leaf in leaves]
    return format_brackets(sentence, leaves, root_label="")
