"""Put displaced phrases back where the Penn Treebank has them. This undoes `resolve_traces`.

- A wh-phrase (`the cat THAT purrs`) goes under its SBAR or SBARQ, without its trace's function.
- A topic or a fronted quotation (`HERE comes the bus`) goes under the clause.
- An extraposed phrase (`It would help TO ASK`) goes into the phrase that it splits, or into the
  main verb's VP.
- A parenthetical (`Rain, SHE SAID, fell`) goes back into the quotation.
- A complement that is shared after a modal or a stranded preposition (`may or may not GO`) goes
  under the coordination. Other shared ones (`buys and sells BOOKS`) stay in the last conjunct.

A phrase that held only empty elements, such as the SBAR of `said 0 *T*`, stays around the phrase
that moved.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import pairwise

from .. import Tree, Word, count_gaps
from .draft import Draft

_FINITE_TAGS = frozenset(("VBD", "VBP", "VBZ", "MD"))
_VERB_TAGS = _FINITE_TAGS | {"VB", "VBG", "VBN"}
_OWN_TAGS = _VERB_TAGS | {"IN", "NNP", "NNS", "PRP", "TO"}
_WH_PHRASES = frozenset(("WHNP", "WHADVP", "WHADJP", "WHPP"))
_WH_CLAUSES = frozenset(("SBAR", "SBARQ"))
_CLAUSES = frozenset(("S", "SINV", "SQ", "FRAG"))
_QUOTATIONS = _CLAUSES | _WH_CLAUSES
_OWN_LABELS = _WH_PHRASES | _WH_CLAUSES | {"SINV", "SQ"}


def is_penn_style(words: Sequence[Word], tree: Tree) -> bool:
    """Return whether the sentence has a common tag or label that is the Penn Treebank's alone."""
    return any(word.tag in _OWN_TAGS for word in words) or any(
        node.label in _OWN_LABELS for node in tree.nodes
    )


def restore_penn_style(draft: Draft) -> None:
    """Leaves the draft without gaps. Each phrase must have a head."""
    origins: dict[int, int] = {}
    if draft.tree.is_discontinuous:
        _pass_over_fronted_heads(draft)
        _lower_parentheticals(draft)
        origins = draft.raise_gaps()
        _lower_extraposed(draft, origins)
    # These phrases can be displaced without a gap, as the subject of a relative clause is.
    for phrase in draft.tree.phrases:
        if draft.label(phrase) in _WH_CLAUSES:
            _lift_wh_phrase(draft, phrase)
    for phrase in reversed(draft.tree.phrases):
        if draft.label(phrase) in _CLAUSES:
            _lift_topics(draft, phrase)
        if draft.label(phrase) == "NP":
            _lift_expletive_clause(draft, phrase)
        _lift_shared_complement(draft, phrase)
    for phrase in draft.tree.phrases:
        node = draft.nodes[phrase]
        if node.label in _WH_PHRASES and node.parent != draft.tree.nodes[phrase].parent:
            # Its function was that of its trace.
            draft.nodes[phrase] = node._replace(function=None)


def _is_topic(draft: Draft, node: int) -> bool:
    return "TPC" in (draft.nodes[node].function or "").split("-")


def _pass_over_fronted_heads(draft: Draft) -> None:
    """A fronted phrase leaves its parent, even if head rules made it the head."""
    for phrase in draft.tree.phrases:
        children = draft.children[phrase]
        if len(children) < 2 or draft.label(phrase) in _WH_PHRASES | _WH_CLAUSES:
            continue
        first, second = children[:2]
        is_fronted = draft.label(first) in _WH_PHRASES or _is_topic(draft, first)
        if is_fronted and draft.head(phrase) == first:
            draft.set_head(phrase, second)


def _lower_parentheticals(draft: Draft) -> None:
    """In `Prices, he said, will rise`, the quotation becomes the main clause again."""
    for phrase in draft.tree.phrases:
        if draft.label(phrase) != "PRN" or (quotation := _find_quotation(draft, phrase)) is None:
            continue
        quoted = draft.yields[quotation]
        own = sorted(set(draft.yields[phrase]).difference(quoted))
        after = bisect_left(quoted, own[0])
        host = draft.path(quoted[after - 1], quoted[after])[1] if after < len(quoted) else quotation
        place = draft.nodes[phrase]
        draft.set_parent(quotation, place.parent, is_head=place.is_head)
        draft.set_parent(phrase, host)
        if place.parent == draft.tree.root and own[-1] == draft.content[-1]:
            for mark in range(own[-1] + 1, len(draft.words)):
                if draft.nodes[mark].parent == place.parent:
                    draft.give_mark(mark, quotation)
        for mark in (own[0] - 1, own[-1] + 1):
            if 0 <= mark < len(draft.words) and draft.words[mark].text == ",":
                draft.give_mark(mark, phrase)
    draft.index()


def _find_quotation(draft: Draft, parenthetical: int) -> int | None:
    """Return the clause that is the object of the parenthetical's verb, and begins before all of
    it.
    """
    if not draft.children[parenthetical]:
        return None
    path = [draft.children[parenthetical][0]]
    if draft.label(path[0]) not in _CLAUSES:
        return None
    while draft.label(first := draft.children[path[-1]][0]) == "VP":
        path.append(first)
    is_object = len(path) > 1 and draft.head(path[-1]) != first
    if not is_object or draft.label(first) not in _QUOTATIONS or _is_topic(draft, first):
        return None
    ranks = [bisect_left(draft.content, word) for word in draft.yields[path[1]]]
    quoted = [bisect_left(draft.content, word) for word in draft.yields[first]]
    return first if count_gaps(ranks) or count_gaps(quoted) else None


def _lower_extraposed(draft: Draft, origins: Mapping[int, int]) -> None:
    """What was raised to the right joins the verb phrase before it, or any phrase that it splits.

    The rest of that phrase, which raising cut off, then returns to it.
    """
    for node in sorted(origins, key=draft.first.__getitem__):
        parent = draft.nodes[node].parent
        sisters = draft.children[parent]
        position = sisters.index(node)
        if not position or draft.first[node] < draft.first[origins[node]]:
            continue
        edge = _right_edge(draft, sisters[position - 1])
        host = origins[node]
        if host not in edge:
            split = origins.get(sisters[position + 1]) if position + 1 < len(sisters) else None
            host = _main_verb_phrase(draft, [parent, *edge], split if split in edge else parent)
        if host != parent:
            draft.move(node, host, len(draft.children[host]))


def _main_verb_phrase(draft: Draft, edge: Sequence[int], top: int) -> int:
    """Down a right edge from a clause or verb phrase, past auxiliaries, but into no conjunct."""
    if draft.label(top) not in _CLAUSES | {"VP"}:
        return top
    found = top
    for node in edge[edge.index(top) + 1 :]:
        if draft.label(node) == "S" and draft.label(found) == "VP" and _is_infinitive(draft, node):
            continue
        if draft.label(node) != "VP":
            break
        found = node
        if sum(draft.label(child) == "VP" for child in draft.children[node]) > 1:
            break
    return found


def _is_infinitive(draft: Draft, clause: int) -> bool:
    """Return whether it is the complement in `seems to be`, as opposed to an adverbial."""
    return draft.nodes[clause].function is None and draft.words[draft.first[clause]].tag == "TO"


def _lift_wh_phrase(draft: Draft, phrase: int) -> None:
    """A wh-phrase that opens the clause of an SBAR or SBARQ becomes that clause's sister."""
    for position, child in enumerate(draft.children[phrase]):
        # A phrase that holds nothing but the wh-phrase goes with it.
        node = whole = child
        while draft.children[node] and draft.label(node) not in _WH_PHRASES | _WH_CLAUSES:
            below = draft.children[node]
            node, whole = below[0], below[0] if len(below) > 1 else whole
        is_wh_phrase = draft.label(node) in _WH_PHRASES
        if is_wh_phrase and whole == child:
            return
        if draft.label(child) in _CLAUSES:
            if is_wh_phrase:
                draft.move(whole, phrase, position)
            return


def _lift_topics(draft: Draft, clause: int) -> None:
    """In `Here comes the bus` and `No, said Ann`, the verb phrase begins with its verb."""
    children = draft.children[clause]
    labels = list(map(draft.label, children))
    # In `Also coming is Ann`, the first verb phrase is itself the topic.
    precedes_subject = labels.index("NP") - 1 if "NP" in labels else len(labels) - 1
    for position in reversed(range(len(children))):
        if labels[position] != "VP":
            continue
        below = draft.children[children[position]]
        verb = next((child for child in below if child < draft.tree.root), None)
        if verb is None or (tag := draft.words[verb].tag) not in (*_VERB_TAGS, None):
            continue
        fronted = below[: below.index(verb)]
        is_inverted = (
            draft.label(clause) == "SINV"
            and tag in (*_FINITE_TAGS, None)
            and position <= precedes_subject
            and "VP" not in labels[position + 1 : precedes_subject + 1]
        )
        if is_inverted or any(_is_topic(draft, child) for child in fronted):
            for child in reversed(fronted):
                draft.move(child, clause, position)


def _lift_expletive_clause(draft: Draft, phrase: int) -> None:
    """In `I hate it when it rains`, the clause is the verb's, and no part of `it`."""
    children, parent = draft.children[phrase], draft.nodes[phrase].parent
    if len(children) != 2 or draft.label(parent) != "VP":
        return
    pronoun, clause = children
    words = draft.children[pronoun]
    is_it = len(words) == 1 and words[0] < draft.tree.root
    is_it = is_it and draft.words[words[0]].text.lower() == "it"
    is_trace = draft.words[draft.first[clause]].is_empty
    if is_it and draft.label(clause) in ("S", "SBAR") and not is_trace:
        draft.move(clause, parent, draft.children[parent].index(phrase) + 1)


def _lift_shared_complement(draft: Draft, phrase: int) -> None:
    """Right node raising, where the first conjunct shows by its last word that it lacks something.

    `love of and respect for music` lacks the object of a preposition; `may or may not go`, a verb.
    """
    children = draft.children[phrase]
    if len(children) < 3 or not draft.label(children[0]) == draft.label(children[-1]) != "":
        return
    if children[-2] > draft.tree.root or draft.words[children[-2]].tag != "CC":
        return
    first, last = _right_edge(draft, children[0]), _right_edge(draft, children[-1])
    if draft.label(phrase) in ("NP", "PP", "ADJP"):
        lowest = first[-2]
        is_stranded = draft.label(lowest) == "PP" and len(draft.children[lowest]) == 1
        is_lacking = is_stranded and lowest in first[:2]
        holder, shared = "PP", "NP"
    else:
        tags = [draft.words[w].tag if w < draft.tree.root else "" for w in draft.children[first[0]]]
        is_lacking = draft.label(phrase) == "VP" and tags in (["MD"], ["MD", "RB"])
        holder, shared = "VP", "VP"
    if is_lacking:
        for above, node in pairwise(last):
            is_shared = (draft.label(above), draft.label(node)) == (holder, shared)
            if is_shared and len(draft.children[above]) > 1:
                draft.move(node, phrase, len(children))
                return


def _right_edge(draft: Draft, node: int) -> list[int]:
    """Return the node, its last child, and so on down to a word."""
    edge = [node]
    while draft.children[edge[-1]]:
        edge.append(draft.children[edge[-1]][-1])
    return edge
