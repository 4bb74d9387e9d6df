"""The German side of the SQUOIA treebank, without its page furniture and its broken trees."""

import re
from collections.abc import Iterable, Iterator

from spacy_multipointer.trees import Sentence, Tree, Word

from .tiger_style import in_tiger_style

_FURNITURE = ("<li>", "|")
_ITEM_NUMBER = re.compile(r"\d[\d.]*[a-dA-D]?\.?|[A-Z]\.")


def clean(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Each sentence once, in TIGER's style, if one phrase or word holds all but its punctuation."""
    seen = set()
    for sentence in filter(None, map(_without_furniture, sentences)):
        assert sentence.tree is not None
        if sentence.text not in seen and _is_whole(sentence.words, sentence.tree):
            seen.add(sentence.text)
            yield in_tiger_style(sentence)


def _without_furniture(sentence: Sentence) -> Sentence | None:
    if (tree := sentence.tree) is None:
        return None
    kept = [n for n, word in enumerate(sentence.words) if word.text not in _FURNITURE]
    is_loose = len(kept) > 1 and tree.nodes[kept[0]].parent == tree.root
    if is_loose and _ITEM_NUMBER.fullmatch(sentence.words[kept[0]].text):
        del kept[0]
    words = tuple(sentence.words[n] for n in kept)
    return Sentence(words, tree.select_words(kept), id=sentence.id) if words else None


def _is_whole(words: tuple[Word, ...], tree: Tree) -> bool:
    marks = {n for n, word in enumerate(words) if (word.tag or "").startswith("$")}
    return all(word.tag for word in words) and len(set(tree.children[tree.root]) - marks) == 1
