"""Trees as short strings, for tests."""

from spacy_multipointer.treebanks.formats.bracket import parse_tree
from tests.treebanks.helpers import parse_discbracket


def parse(text):
    return (parse_discbracket if " 0=" in text else parse_tree)(text)


def show(sentence):
    """The phrases and words below the root, without tags. Sisters go by their leftmost word."""
    tree = sentence.tree
    texts = {number: word.text for number, word in enumerate(sentence.words)}
    for phrase in (*reversed(tree.phrases), tree.root):
        inside = " ".join(texts[child] for child in tree.children[phrase])
        texts[phrase] = f"({tree.nodes[phrase].label} {inside})"
    return inside
