"""MASC's trees are working files. This rids them of markup, and restores their spelling."""

import html
import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from spacy_multipointer.errors import InputError
from spacy_multipointer.treebanks.formats import bracket
from spacy_multipointer.trees import Sentence, Word
from spacy_multipointer.trees.transforms.paired_marks import find_pairs
from spacy_multipointer.trees.transforms.punctuation import attach_punctuation

from .penn_style import in_penn_style, wrap

TAGS = frozenset(
    re.findall(
        r"\S+",
        """CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO
        UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB ADD AFX GW HYPH NFP XX
        $ , . : `` '' -LRB- -RRB-""",
    )
)
_UNKNOWN_TAG = "XX"
_RIGHT_TAGS = {tag: tag for tag in (*TAGS, '"', "'")} | {
    "-LSB-": "-LRB-",
    "-RSB-": "-RRB-",
    "ADJP": "JJ",
    "ADVP": "RB",
    "BES": "VBZ",
    "HVS": "VBZ",
    "INTJ": "UH",
    "PRO$": "PRP$",
}
# REF holds a speaker's name, a citation or a link.
_UNWRAPPED = TAGS | {"CODE", "REF"}
_BRACKET_TAGS = dict.fromkeys("([{", "-LRB-") | dict.fromkeys(")]}", "-RRB-")
_ESCAPES = {
    "<bracket>": "[",
    "<$$bracket>": "]",
    "<curly>": "{",
    "<$$curly>": "}",
    "RSQUO": "'",
    "XTILDE": "~",
    "$$": "/",
}
_ESCAPE = re.compile("|".join([*map(re.escape, _ESCAPES), r"&#\w+;"]))
_LOST_APOSTROPHE = re.compile(
    r"(?i:(?<=n)\?(?=t$)|\?(?=(s|d|m|ll|re|ve)$))|(?<=^[ODdl])\?(?=[A-Z])|(?<=[a-z]in)\?$|^,(?=s$)"
)
# What a question mark with each tag once was.
_LOST_MARKS = {"POS": "'", "HYPH": "-", "LS": "•", ":": "—", '"': '"', "''": '"'}
_END_OF_UNIT = re.compile(r"-?[/\\]-?")
_GARBLED = re.compile(r"[ÃÂ¶¦�\xad]|&Cx")
_MOST_COPIES = 2
_SHARE_WITHOUT_SPEAKER = 0.75


def read(data: bytes) -> Iterator[Sentence]:
    """A document's trees as they are, less any that is malformed."""
    lines = data.decode().replace("\xa0", " ").replace("\r", "").split("\n")
    return (s for s in bracket.read(f"{line}\n" for line in lines) if not isinstance(s, InputError))


def clean(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """With their traces. Only a sentence that is all markup is left out."""
    for sentence in sentences:
        assert sentence.tree is not None
        parents = (sentence.tree.nodes[node.parent].label for node in sentence.tree.nodes)
        sentence = replace(sentence, words=tuple(map(_respelled, sentence.words, parents)))
        sentence = _without(sentence, [n for n, w in enumerate(sentence.words) if _is_markup(w)])
        if sentence.text:
            sentence = _with_parentheticals(_without_lost_marks(sentence))
            yield in_penn_style(sentence, unwrapped=_UNWRAPPED)


def for_training(sentences: Iterable[Sentence], rng: random.Random) -> Iterator[Sentence]:
    """Cleaned, and without what would teach nothing or the wrong thing."""
    prose = (s for s in sentences if s.tree and all(n.label != "EQUA" for n in s.tree.nodes))
    lines = (_without_speaker(s) if rng.random() < _SHARE_WITHOUT_SPEAKER else s for s in prose)
    copies: Counter[str] = Counter()
    for sentence in filter(_is_language, clean(lines)):
        copies[sentence.text] += 1
        if copies[sentence.text] <= _MOST_COPIES:
            yield sentence


def _respelled(word: Word, parent: str) -> Word:
    if word.is_empty:
        # Real asterisks and zeros were taken for empty elements, and their tags for phrases.
        if parent in ("SYM", "LS", "NFP", "CD") and re.fullmatch(r"\*+|0", word.text):
            return Word(word.text, parent)
        return Word(word.text, "NFP") if word.text.startswith("**") else word
    text = _ESCAPE.sub(lambda match: _ESCAPES.get(match[0]) or html.unescape(match[0]), word.text)
    if word.tag in ("CODE", "SU"):
        return Word(text, _BRACKET_TAGS.get(text, "CODE"))
    tag = _RIGHT_TAGS.get(word.tag or "", _UNKNOWN_TAG)
    if not text.strip("?"):
        return Word(_LOST_MARKS.get(tag, text), tag)
    return Word(text if tag == "ADD" else _LOST_APOSTROPHE.sub("'", text), tag)


def _is_markup(word: Word) -> bool:
    return word.tag == "CODE" or (word.tag == "." and bool(_END_OF_UNIT.fullmatch(word.text)))


def _without_lost_marks(sentence: Sentence) -> Sentence:
    """Question marks that only their neighbours show to be something else."""
    words, strays = list(sentence.words), []
    spoken = [n for n, word in enumerate(words) if not word.is_empty]
    padded = [Word(" "), Word(" "), *(words[n] for n in spoken), Word(" ")]
    for position, number in enumerate(spoken):
        earlier, before, word, after = padded[position : position + 4]
        if word.text != "?":
            continue
        if before.text == '"' and earlier.tag in (",", "."):
            # The last byte of a curly quotation mark.
            strays.append(number)
        elif word.tag == "SYM" and before.text[-1].isalnum() and after.text[0].isalnum():
            words[number] = Word("–", "SYM")
        elif word.tag == "," and after.text[0].isalnum() and not _ends_question(sentence, number):
            words[number] = Word("—", ":")
    return _without(replace(sentence, words=tuple(words)), strays)


def _ends_question(sentence: Sentence, mark: int) -> bool:
    tree = sentence.tree
    assert tree is not None
    questions = (p for p in tree.phrases if tree.nodes[p].label in ("SQ", "SBARQ"))
    return any(tree.yields[question][-1] in (mark - 1, mark) for question in questions)


def _with_parentheticals(sentence: Sentence) -> Sentence:
    """The annotators saw parentheses as markup, and so put no PRN around them."""
    pairs = [pair for pair in find_pairs(sentence.words) if sentence.words[pair[0]].text == "("]
    tree = attach_punctuation(sentence).tree if pairs else sentence.tree
    assert tree is not None
    for first, last in pairs:
        parent = tree.nodes[last].parent
        is_inside = tree.nodes[first].parent == parent and tree.yields[parent][0] < first
        if is_inside and tree.nodes[parent].label not in ("PRN", "LST"):
            tree = wrap(tree, parent, range(first, last + 1), "PRN")
    return replace(sentence, tree=tree)


def _without_speaker(sentence: Sentence) -> Sentence:
    """Scripts and transcripts put a name in capitals before each turn."""
    tree, words = sentence.tree, sentence.words
    assert tree is not None
    name = next((tree.yields[p] for p in tree.phrases if tree.nodes[p].label == "REF"), ())
    if not name or name[0] > 0 or not all(words[n].text.isupper() for n in name):
        return sentence
    has_colon = len(name) < len(words) and words[len(name)].text == ":"
    return _without(sentence, range(len(name) + has_colon))


def _is_language(sentence: Sentence) -> bool:
    words = [word for word in sentence.words if not word.is_empty]
    for word in words:
        has_lost_letter = "?" in word.text and word.tag not in (".", ",", "ADD")
        if has_lost_letter or word.tag == _UNKNOWN_TAG or _GARBLED.search(word.text):
            return False
    n_real = sum(w.tag not in ("ADD", "FW", "LS") and any(map(str.isalpha, w.text)) for w in words)
    return n_real * 4 >= len(words)


def _without(sentence: Sentence, dropped: Sequence[int]) -> Sentence:
    assert sentence.tree is not None
    if not dropped:
        return sentence
    kept = [number for number in range(len(sentence.words)) if number not in dropped]
    return Sentence(tuple(sentence.words[n] for n in kept), sentence.tree.select_words(kept))
