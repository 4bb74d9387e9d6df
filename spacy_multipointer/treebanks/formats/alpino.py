"""Alpino XML, the format of the Alpino and Lassy treebanks: nested `node` elements."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from ...errors import InputError
from ...trees import Node, SecondaryEdge, Sentence, Tree, Word
from .common import EMPTY_TAGS, attempt, build_tree, quote, require_tree, value_or_none
from .documents import all_comments
from .limits import check_size
from .xml_records import DECLARATION, Element, escape, find_records, format_attributes

# Deeper levels are not indented further, which would take quadratic space.
_MAX_INDENT = 40


def read(lines: Iterable[str], first_id: str | None = None) -> Iterator[Sentence | InputError]:
    """Yield the sentences. A file's only sentence gets `first_id` if it has no id of its own."""
    records = find_records(lines, "alpino_ds")
    start = list(islice(records, 2))
    for record in chain(start, records):
        default_id = first_id if len(start) == 1 else None
        yield attempt(_parse, record, default_id) if isinstance(record, list) else record


def _parse(record: Sequence[Element], default_id: str | None) -> Sentence:
    places = [place for place, element in enumerate(record) if element.name == "node"]
    parents = {record[place].parent for place in places}
    leaves = _order_words(record, [p for p in places if "word" in record[p].attributes])
    phrases = [p for p in places if p in parents and "word" not in record[p].attributes]
    has_top = bool(phrases) and record[phrases[0]].attributes.get("cat", "top").lower() == "top"
    root = phrases.pop(0) if has_top else 0
    order = [*leaves, root, *phrases]
    numbers = {0: len(leaves)} | {place: number for number, place in enumerate(order)}

    nodes, indexed = [], {}
    for place in order:
        element = record[place]
        get = element.attributes.get
        if place == root:
            nodes.append(Node(-1, "TOP"))
            continue
        is_word = "word" in element.attributes
        label, morph = ("", None) if is_word else (get("cat", ""), get("postag"))
        label = label.upper() if label.islower() else label
        parent = numbers.get(element.parent, -1)
        nodes.append(Node(parent, label, value_or_none(get("rel")), False, get("coindex"), morph))
        indexed[get("index")] = numbers[place]

    edges = []
    for element in (record[place] for place in places if place not in numbers):
        index = element.attributes.get("index")
        if index is None and "cat" not in element.attributes:
            raise InputError("the node has no word, no children and no index", line=element.line)
        if (
            index is not None
            and index in indexed
            and numbers.get(element.parent, -1) >= len(leaves)
        ):
            function = value_or_none(element.attributes.get("rel"))
            edges.append(SecondaryEdge(indexed[index], numbers[element.parent], function))

    tree = build_tree(nodes, len(leaves), edges, [record[place].line for place in order])
    words = tuple(_word(record[place]) for place in leaves)
    ids = [element.attributes.get("sentid") for element in record if element.name == "sentence"]
    id = next(filter(None, [*ids, record[0].attributes.get("id")]), default_id)
    comments = ("".join(element.texts).strip() for element in record if element.name == "comment")
    sentence = Sentence(words, tree, id=id, comments=tuple(filter(None, comments)))
    return check_size(sentence, record[0].line)


def _order_words(record: Sequence[Element], places: Iterable[int]) -> list[int]:
    by_begin: dict[int, int] = {}
    for place in places:
        element = record[place]
        begin = element.attributes.get("begin", "")
        if not (begin.isdecimal() and len(begin) < 10):
            cause = f"the word {quote(element.attributes['word'])} has no number as its `begin`"
            raise InputError(cause, line=element.line)
        if by_begin.setdefault(int(begin), place) != place:
            raise InputError(f'two words have begin="{begin}"', line=element.line)
    begins = sorted(by_begin)
    expected, end = min([*begins, 1]), None
    for position in begins:
        element = record[by_begin[position]]
        # In older files, a name such as `Den Haag` is one word that takes several positions.
        if position != expected and str(position) != end:
            raise InputError(f'no word has begin="{expected}"', line=element.line)
        expected = position + 1
        end = element.attributes.get("end") if " " in element.attributes["word"] else None
    return [by_begin[number] for number in begins]


def _word(element: Element) -> Word:
    get = element.attributes.get
    if not get("word"):
        raise InputError("the word is empty", line=element.line)
    tag = value_or_none(get("pt") or get("pos"))
    lemma, morph = get("lemma") or get("root") or None, value_or_none(get("postag"))
    return Word(get("word", ""), tag, get("upos"), lemma, morph, is_empty=tag in EMPTY_TAGS)


def write(sentences: Iterable[Sentence]) -> Iterator[str]:
    """Yield an ordinary Alpino file for one sentence, and a `treebank` element for several."""
    texts = map(_format, sentences)
    start = list(islice(texts, 2))
    yield DECLARATION
    if len(start) == 1:
        yield start[0]
    else:
        yield "<treebank>\n"
        yield from chain(start, texts)
        yield "</treebank>\n"


def _format(sentence: Sentence) -> str:
    lines = ['<alpino_ds version="1.6">', *_format_nodes(sentence, require_tree(sentence))]
    text = escape(" ".join(word.text for word in sentence.words))
    lines.append(f"  <sentence{format_attributes({'sentid': sentence.id})}>{text}</sentence>")
    if notes := all_comments(sentence):
        comments = [f"    <comment>{escape(comment)}</comment>" for comment in notes]
        lines += ["  <comments>", *comments, "  </comments>"]
    return "\n".join([*lines, "</alpino_ds>\n"])


def _format_nodes(sentence: Sentence, tree: Tree) -> Iterator[str]:
    indices: dict[int, int] = {}
    secondary: dict[int, list[SecondaryEdge]] = {}
    for edge in tree.secondary_edges:
        indices.setdefault(edge.child, len(indices) + 1)
        secondary.setdefault(edge.parent, []).append(edge)

    pending: list[tuple[int, int | SecondaryEdge | None]] = [(1, tree.root)]
    next_id = 0
    while pending:
        depth, item = pending.pop()
        indent = "  " * min(depth, _MAX_INDENT)
        if item is None:
            yield f"{indent}</node>"
            continue
        number = item if isinstance(item, int) else item.child
        node, positions = tree.nodes[number], tree.yields[number]
        function = node.function if isinstance(item, int) else item.function
        attributes: dict[str, object] = {"begin": positions[0], "end": positions[-1] + 1}
        attributes |= {"id": next_id, "index": indices.get(number), "rel": function or "--"}
        next_id += 1
        is_phrase = isinstance(item, int) and number >= tree.n_words
        if is_phrase:
            label = node.label.lower() if node.label.isupper() else node.label
            attributes |= {"cat": label, "postag": node.morph, "coindex": node.coindex}
            if number == tree.root:
                attributes |= {"cat": "top", "rel": "top"}
            below = [*tree.children[number], *secondary.get(number, ())]
            pending += [(depth, None), *((depth + 1, child) for child in reversed(below))]
        elif isinstance(item, int):
            word = sentence.words[number]
            attributes |= {"word": word.text, "lemma": word.lemma, "pt": word.tag}
            attributes |= {"postag": word.morph, "upos": word.pos, "coindex": node.coindex}
        yield f"{indent}<node{format_attributes(attributes)}{'>' if is_phrase else '/>'}"
