"""TIGER-XML: each sentence is a list of terminals, and a list of non-terminals with their edges.

Nodes without a parent hang from the root. Ids are written as valid `xsd:ID`s.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from ...errors import InputError
from ...trees import Node, SecondaryEdge, Sentence, Tree, Word
from .common import (
    EMPTY_TAGS,
    ROOT_LABELS,
    attempt,
    build_tree,
    phrases_bottom_up,
    quote,
    require_tree,
    value_or_none,
)
from .documents import all_comments
from .limits import check_size
from .numbering import Numbering
from .xml_records import DECLARATION, Element, find_records, format_attributes

_ROOT_LABEL = "VROOT"
_FIRST_PHRASE = 500
# An xsd:ID that no node of ours has. treetools takes a sentence's number from its digits.
_USABLE_ID = re.compile(r"(?!s[0-9]+(?:_[0-9]+)?$)(?=.*[0-9])[A-Za-z_][\w.-]*", re.ASCII)


def read(lines: Iterable[str]) -> Iterator[Sentence | InputError]:
    for record in find_records(lines, "s"):
        yield attempt(_parse, record) if isinstance(record, list) else record


def _parse(record: Sequence[Element]) -> Sentence:
    leaves = [place for place, element in enumerate(record) if element.name == "t"]
    phrases = [place for place, element in enumerate(record) if element.name == "nt"]
    root = _find_root(record, phrases)
    order = [*leaves, root, *(place for place in phrases if place != root)]
    numbers = {place: number for number, place in enumerate(order) if place}
    by_id: dict[str, int] = {}
    for place, number in numbers.items():
        id = record[place].attributes.get("id")
        if id is not None and by_id.setdefault(id, number) != number:
            raise InputError(f"two nodes have the id {quote(id)}", line=record[place].line)

    def ends(edge: Element) -> tuple[int, int]:
        target = edge.attributes.get("idref", "")
        if target not in by_id or edge.parent not in numbers:
            cause = f"the edge to {quote(target)} does not join two nodes of this sentence"
            raise InputError(cause, line=edge.line)
        return numbers[edge.parent], by_id[target]

    attachments: dict[int, tuple[int, str | None]] = {}
    for edge in (element for element in record if element.name == "edge"):
        parent, child = ends(edge)
        if child in attachments:
            raise InputError(f"the node {edge.attributes['idref']} has two parents", line=edge.line)
        attachments[child] = parent, _get(edge, "label")

    nodes = []
    for number, place in enumerate(order):
        element = record[place]
        parent, function = attachments.get(number, (len(leaves), None))
        if place == root:
            nodes.append(Node(-1, element.attributes.get("cat", _ROOT_LABEL)))
        elif element.name == "t":
            nodes.append(Node(parent, "", function, coindex=_get(element, "coindex")))
        else:
            label, coindex = element.attributes.get("cat", ""), _get(element, "coindex")
            nodes.append(Node(parent, label, function, False, coindex, _get(element, "morph")))
    secondary = [
        _secondary_edge(nodes, len(leaves), edge, record[edge.parent], *ends(edge))
        for edge in record
        if edge.name == "secedge"
    ]
    tree = build_tree(nodes, len(leaves), secondary, [record[place].line for place in order])
    words = tuple(_word(record[place]) for place in leaves)
    header = record[root].attributes | record[0].attributes
    comments = tuple(filter(None, header.get("comment", "").split("\n")))
    id = header.get("original_id") or record[0].attributes.get("id") or None
    sentence = Sentence(words, tree, id=id, comments=comments)
    return check_size(sentence, record[0].line)


def _find_root(record: Sequence[Element], phrases: Iterable[int]) -> int:
    """The virtual root's place, or the sentence's own where there is none. `graph/@root` is of no
    use: it can name a real phrase, with words beside it."""
    children = {element.attributes.get("idref") for element in record if element.name == "edge"}
    for place in phrases:
        attributes = record[place].attributes
        if attributes.get("cat") in ROOT_LABELS and attributes.get("id") not in children:
            return place
    return 0


def _get(element: Element, name: str) -> str | None:
    return value_or_none(element.attributes.get(name))


def _word(element: Element) -> Word:
    # TüBa-D/Z calls it `form`.
    text = element.attributes.get("word") or element.attributes.get("form")
    if not text:
        raise InputError("the terminal has no word", line=element.line)
    tag, pos, lemma, morph = (_get(element, name) for name in ("pos", "upos", "lemma", "morph"))
    return Word(text, tag, pos, lemma, morph, is_empty=tag in EMPTY_TAGS)


def _secondary_edge(
    nodes: Sequence[Node], n_words: int, edge: Element, around: Element, holder: int, target: int
) -> SecondaryEdge:
    function = _get(edge, "label")
    is_reversed = _seems_parent(nodes[holder], nodes[target], function)
    is_in_child = "child" in (_get(edge, "in"), _get(around, "secedges_in"))
    if target < n_words or (holder >= n_words and is_reversed and not is_in_child):
        holder, target = target, holder
    if target < n_words:
        raise InputError("the secondary edge joins two words", line=edge.line)
    return SecondaryEdge(holder, target, function)


def _seems_parent(holder: Node, target: Node, function: str | None) -> bool:
    """Treebanks put a secondary edge in the child, but some programs put it in the parent. There
    it joins a conjunct to a node that has the same function in another conjunct."""
    return holder.function == "CJ" != function == target.function


def write(sentences: Iterable[Sentence]) -> Iterator[str]:
    yield DECLARATION + '<corpus id="corpus">\n<body>\n'
    numbering, kept = Numbering(), set()
    for sentence in sentences:
        own = sentence.id or ""
        id = prefix = f"s{numbering.take(own.removeprefix('s'))}"
        if _USABLE_ID.fullmatch(own) and own not in kept:
            kept.add(id := own)
        yield "\n".join(_format(sentence, require_tree(sentence), id, prefix)) + "\n"
    yield "</body>\n</corpus>\n"


def _format(sentence: Sentence, tree: Tree, id: str, prefix: str) -> Iterator[str]:
    """Yield a sentence's lines. Its own attributes go on the root, where the schema allows any."""
    phrases = [*phrases_bottom_up(tree), tree.root]
    first = max(_FIRST_PHRASE, tree.n_words + 1)
    ids = {word: f"{prefix}_{word + 1}" for word in range(tree.n_words)}
    ids |= {phrase: f"{prefix}_{name}" for name, phrase in enumerate(phrases, start=first)}
    edges: dict[int, list[str]] = {
        phrase: [_edge("edge", tree.nodes[child].function, ids[child]) for child in children]
        for phrase, children in enumerate(tree.children)
    }
    extras: dict[int, dict[str, str | None]] = {}
    for child, parent, function in tree.secondary_edges:
        edges[child].append(_edge("secedge", function, ids[parent]))
        if _seems_parent(tree.nodes[child], tree.nodes[parent], function):
            extras[child] = {"secedges_in": "child"}
    extras[tree.root] = {
        "original_id": None if sentence.id == id else sentence.id,
        "comment": "\n".join(all_comments(sentence)) or None,
    }

    def element(name: str, node: int, attributes: dict[str, str | None]) -> str:
        attributes = {"id": ids[node], **attributes, "coindex": tree.nodes[node].coindex}
        start = f"      <{name}{format_attributes(attributes | extras.get(node, {}))}"
        return (
            "\n".join([f"{start}>", *edges[node], f"      </{name}>"])
            if edges[node]
            else f"{start}/>"
        )

    yield f'<s id="{id}">\n  <graph root="{ids[tree.root]}">\n    <terminals>'
    for node, word in enumerate(sentence.words):
        values = {"lemma": word.lemma or "--", "pos": word.tag or "--", "morph": word.morph or "--"}
        yield element("t", node, {"word": word.text, **values, "upos": word.pos})
    yield "    </terminals>\n    <nonterminals>"
    for node in phrases:
        label = _ROOT_LABEL if node == tree.root else tree.nodes[node].label
        yield element("nt", node, {"cat": label, "morph": tree.nodes[node].morph})
    yield "    </nonterminals>\n  </graph>\n</s>"


def _edge(name: str, function: str | None, target: str) -> str:
    attributes = {"label": function or "--", "idref": target}
    return f"        <{name}{format_attributes(attributes)}/>"
