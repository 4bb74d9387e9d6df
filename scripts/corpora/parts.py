"""A constituent tree as nested objects, for rules that rebuild it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from spacy_multipointer.trees import ROOT_LABEL, Node, Sentence, Tree


@dataclass(eq=False)
class Part:
    label: str
    """A phrase's category, or a word's tag."""
    function: str | None
    children: list["Part"] = field(default_factory=list)
    """In the order of their first words."""
    position: int = -1
    """A word's place in the sentence."""
    text: str = ""
    """A word in lower case."""

    @property
    def positions(self) -> list[int]:
        return sorted(part.position for part in self.walk() if part.text)

    def walk(self) -> Iterator["Part"]:
        """Children before their parents."""
        for child in list(self.children):
            yield from child.walk()
        yield self

    def having(self, *functions: str) -> list["Part"]:
        return [child for child in self.children if child.function in functions]

    def take(self, parts: Iterable["Part"], source: "Part") -> None:
        for part in list(parts):
            source.children.remove(part)
            self.children.append(part)
        self.children.sort(key=lambda child: child.positions[0])

    def splice_out(self, child: "Part") -> None:
        self.children.remove(child)
        self.take(child.children, child)

    def wrap(self, children: Iterable["Part"], label: str, function: str | None) -> "Part":
        """A new phrase over some of the children."""
        phrase = Part(label, function)
        phrase.take(children, self)
        self.children.append(phrase)
        self.take((), self)
        return phrase


def to_parts(sentence: Sentence) -> Part:
    tree, words = sentence.tree, sentence.words
    assert tree is not None

    def convert(number: int) -> Part:
        node = tree.nodes[number]
        if number < tree.n_words:
            word = words[number]
            return Part(word.tag or "", node.function, [], number, word.text.lower())
        return Part(node.label, node.function, list(map(convert, tree.children[number])))

    return Part(ROOT_LABEL, None, list(map(convert, tree.children[tree.root])))


def from_parts(root: Part, sentence: Sentence) -> Sentence:
    """The sentence with this tree and these tags, and without secondary edges."""
    words = list(sentence.words)
    nodes = [Node(len(words))] * len(words) + [Node(-1, ROOT_LABEL)]
    pending = [(child, len(words)) for child in root.children]
    for part, parent in pending:
        if part.text:
            nodes[part.position] = Node(parent, function=part.function)
            words[part.position] = words[part.position]._replace(tag=part.label)
        else:
            pending += [(child, len(nodes)) for child in part.children]
            nodes.append(Node(parent, part.label, part.function))
    return Sentence(tuple(words), Tree.build(nodes, len(words)), id=sentence.id)
