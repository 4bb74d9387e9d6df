"""Trees in the bracketing of the Penn Treebank II, which most English parsers and patterns assume.

Most of MASC follows later guidelines, and the rest of it and CRAFT are nearer to the classic ones.
Each rule here rewrites one construction in which they differ, and leaves a classic tree as it is.
"""

import re
from collections.abc import Callable
from itertools import pairwise, takewhile

from spacy_multipointer.trees import ROOT_LABEL, Sentence

from .parts import Part, from_parts, to_parts

_MARK_TAGS = frozenset((",", ".", ":", "``", "''", "-LRB-", "-RRB-"))
_CLAUSES = frozenset(("S", "SBARQ", "SINV", "SQ"))
_MODIFIERS = frozenset(("ADJP", "PP", "RRC", "SBAR", "VP"))
_BE = frozenset(("is", "are", "was", "were", "'s", "'re", "s"))
_DEFINITE = re.compile(r"(DT/(the|this|that|these|those)|PRP\$?/.*|NNPS?/.*)")
# Their object is the subject of the infinitive, and not their own.
_RAISING_VERBS = re.compile(r"(allow|caus|enabl|expect|help|permitt?|requir|want)(e|e?s|ed|ing)?")
_SMALL_CLAUSE_VERBS = re.compile(r"(find|found|gett?|got|keep|kept|leav|left|made|mak)(e|e?s|ing)?")


def in_classic_style(sentence: Sentence) -> Sentence:
    """Convert a sentence whose traces are resolved."""
    root = to_parts(sentence)
    for rule in _RULES:
        for phrase in list(root.walk()):
            if phrase.children:
                rule(phrase)
    return from_parts(root, sentence)


def _content(phrase: Part) -> list[Part]:
    return [child for child in phrase.children if child.label not in _MARK_TAGS]


def _labels(parts: list[Part]) -> str:
    return " ".join(part.label for part in parts)


def _words(part: Part) -> list[Part]:
    return sorted((word for word in part.walk() if word.text), key=lambda word: word.position)


def _text(part: Part) -> str:
    return " ".join(word.text for word in _words(part))


def _is_flat(phrase: Part) -> bool:
    """Whether a noun phrase has its noun as a child, and so is neither adjoined nor coordinated."""
    return bool(content := _content(phrase)) and bool(content[-1].text)


def _drop_repeated_phrase(phrase: Part) -> None:
    """`(NP (NP it))` is `(NP it)`."""
    while len(content := _content(phrase)) == 1 and content[0].label == phrase.label:
        phrase.function = phrase.function or content[0].function
        phrase.splice_out(content[0])


def _flatten_complement_of_adjective(phrase: Part) -> None:
    """`(ADJP afraid (PP of it))`, and adverbs likewise. Only a comparison is adjoined."""
    inner = [child for child in phrase.children if child.label == phrase.label]
    if phrase.label not in ("ADJP", "ADVP") or len(inner) != 1:
        return
    others = [child for child in phrase.children if child is not inner[0]]
    if any(child.label == phrase.label for child in inner[0].children):
        return
    if not re.fullmatch(r"( ?(RB|PP|SBAR|S|``|''))+", _labels(others)):
        return
    is_result = _words(inner[0])[0].text == "so" and others[-1].label == "SBAR"
    if not is_result and not any(_words(child)[0].text in ("than", "as") for child in others):
        phrase.splice_out(inner[0])


def _flatten_complement_of_noun(phrase: Part) -> None:
    """`(NP the right (S to vote))` and `(NP the fact (SBAR that ...))`"""
    if phrase.label != "NP" or not re.match(r"NP (S|SBAR)\b", _labels(phrase.children)):
        return
    noun, clause = phrase.children[:2]
    first = clause.children[0]
    if clause.label == "S":
        is_complement = first.label == "VP" and clause.function is None
    else:
        is_complement = first.label == "IN" and first.text in ("that", "whether")
    if is_complement and _is_flat(noun) and noun.children[-1].label in ("NN", "NNS"):
        noun.take([clause], phrase)
        _drop_repeated_phrase(phrase)


def _make_in_order_a_conjunction(phrase: Part) -> None:
    """`(SBAR in order (S to vote))`"""
    if phrase.label == "PP" and re.match(r"in order (to|for|that|not) ", _text(phrase)):
        noun = _content(phrase)[-1]
        if noun.label == "NP" and noun.children[-1].label in ("S", "SBAR"):
            if noun.children[0].label == "NP":
                noun.splice_out(noun.children[0])
            phrase.splice_out(noun)
            phrase.label = "SBAR"


def _split_partitive(phrase: Part) -> None:
    """`(NP (NP some) (PP of (NP the books)))`. What restricts the whole phrase goes to its noun."""
    for noun in [child for child in phrase.children if child.label == "NP"]:
        quantity, *rest = noun.children
        if quantity.label != "QP" or quantity.children[-1].text != "of" or not rest:
            continue
        if len(quantity.children) == 1:
            continue
        preposition = quantity.children[-1]
        noun.take([preposition], quantity)
        whole = noun.wrap(rest, "NP", None)
        if phrase.label == "NP" and noun is phrase.children[0]:
            restrictions = list(takewhile(lambda c: c.label in _MODIFIERS, phrase.children[1:]))
            if restrictions:
                whole = noun.wrap([whole], "NP", None)
                whole.take(restrictions, phrase)
        noun.wrap([preposition, whole], "PP", None)
        quantity.label = "NP"
        if re.fullmatch(r"((RB|IN|JJR|JJS|RBR) )+CD|CD( CD)+", _labels(quantity.children)):
            quantity.wrap(quantity.children, "QP", None)


def _trim_quantifier_phrases(phrase: Part) -> None:
    """A plain amount has no QP, and the article of `less than a day` is in it."""
    for quantity in [child for child in phrase.children if child.label == "QP"]:
        following = phrase.children[phrase.children.index(quantity) + 1 :]
        precedes_article = len(following) > 1 and following[0].text in ("a", "an")
        if re.fullmatch(r"\$ CD|CD NN", _labels(quantity.children)):
            phrase.splice_out(quantity)
        elif quantity.children[-1].text == "than" and precedes_article:
            quantity.take(following[:1], phrase)


def _relabel_coordinated_clauses(parent: Part) -> None:
    """Clauses are alike whatever their type, and what merely stands side by side is no UCP."""
    for phrase in parent.children:
        labels = {child.label for child in _content(phrase)}
        if phrase.label != "UCP":
            continue
        if labels & _CLAUSES and labels <= _CLAUSES | {"CC", "CONJP", "FRAG", "INTJ", "ADVP"}:
            phrase.label = "S"
        elif parent.label == ROOT_LABEL and not labels & {"CC", "CONJP"}:
            phrase.label = "S" if labels & _CLAUSES else "FRAG"


def _uninvert_small_clause(phrase: Part) -> None:
    """`make (ADJP sure (SBAR that ...))`. A small clause whose subject comes last is an S."""
    for clause in phrase.children if phrase.label == "VP" else ():
        if clause.label in ("S", "SINV") and _labels(clause.children) == "ADJP SBAR":
            adjective, subject = clause.children
            if _words(adjective)[-1].text in ("sure", "certain"):
                clause.label, clause.function, subject.function = "ADJP", "PRD", None
                clause.splice_out(adjective)
        if clause.label == "SINV" and not re.search(r"\b(VP|VB.?|MD)\b", _labels(clause.children)):
            clause.label = "S"


def _drop_reduced_relative(phrase: Part) -> None:
    """A single phrase modifies a noun without an RRC around it."""
    for child in list(phrase.children):
        if child.label == "RRC" and len(content := _content(child)) == 1 and content[0].children:
            content[0].function = None
            phrase.splice_out(child)


def _flatten_adverb_of_conjunction(phrase: Part) -> None:
    """`(SBAR even if (S ...))`"""
    is_modified = phrase.label == "SBAR" and _labels(phrase.children) == "ADVP IN S"
    if is_modified and len(phrase.children[0].children) == 1:
        phrase.splice_out(phrase.children[0])


def _relabel_object_of_preposition(phrase: Part) -> None:
    """`(PP since (NP then))` and `(ADVP at all)`"""
    if phrase.label == "PP" and len(phrase.children) == 2 and (last := phrase.children[1]).children:
        if _text(phrase) in ("at all", "at least", "at most", "at best"):
            phrase.label = "ADVP"
            phrase.splice_out(last)
        elif last.label == "ADVP" and _text(last) in ("then", "now", "here", "there"):
            last.label, last.function = "NP", None


def _flatten_stacked_modifiers(phrase: Part) -> None:
    """All that modifies one noun is adjoined at one level."""
    if phrase.label == "NP" and phrase.children[0].label == "NP":
        inner, *outer = _content(phrase)
        if _content(inner) and _content(inner)[0].label == "NP" and outer and _content(inner)[1:]:
            modifiers = [*_content(inner)[1:], *outer]
            if all(part.label in _MODIFIERS for part in modifiers):
                phrase.splice_out(inner)


def _lower_adverbs(phrase: Part) -> None:
    """An adverb of manner, or one that opens a conjunct, is in the verb phrase that follows it."""
    children = list(phrase.children)
    for before, adverb, verb in zip(children, children[1:], children[2:], strict=False):
        if (adverb.label, verb.label) != ("ADVP", "VP") or not verb.children[0].text:
            continue
        opens_conjunct = phrase.label == "VP" and before.label in ("CC", ",")
        is_manner = adverb.function == "MNR" or before.label == "TO"
        if (opens_conjunct or is_manner) and adverb.positions[-1] + 1 == verb.positions[0]:
            verb.take([adverb], phrase)


def _invert_copular_question(phrase: Part) -> None:
    """In `What is your name?` the subject is `your name`, and there is no verb phrase."""
    if phrase.label != "SQ" or _labels(phrase.children) != "WHNP VP":
        return
    asked, verb = phrase.children
    if _text(asked) not in ("what", "who", "which") or verb.children[0].text not in _BE:
        return
    subject = next((child for child in verb.having("PRD") if child.label == "NP"), None)
    if subject and _DEFINITE.fullmatch("{0.label}/{0.text}".format(_words(subject)[0])):
        asked.function, subject.function = "PRD", "SBJ"
        phrase.splice_out(verb)


def _lower_subject_of_infinitive(phrase: Part) -> None:
    """`allow (S (NP us) (VP to vote))`"""
    if phrase.label == "VP" and re.match(r"VB.? NP S\b", _labels(phrase.children)):
        verb, subject, clause = phrase.children[:3]
        is_bare = not (subject.function or clause.function) and _labels(clause.children) == "VP"
        if is_bare and _RAISING_VERBS.fullmatch(verb.text):
            subject.function = "SBJ"
            clause.take([subject], phrase)


def _lift_conjunction(phrase: Part) -> None:
    """`(S (S it rained) , so (S we left))`. Before a clause, `so` and `yet` are no phrases."""
    if phrase.label not in _CLAUSES:
        return
    for before, clause in pairwise(_content(phrase)):
        if before.label in _CLAUSES and clause.label in _CLAUSES and len(clause.children) > 1:
            opener = clause.children[0]
            if _text(opener) in ("so", "yet", "for") and opener.function != "PRD":
                phrase.take([opener], clause)
    for adverb, following in pairwise(_content(phrase)):
        opens_clause = adverb is _content(phrase)[0] or following.label in _CLAUSES
        is_conjunction = opens_clause and adverb.function != "PRD" and phrase.label != "SINV"
        is_adverb = adverb.label == "ADVP" and bool(adverb.children[0].text)
        if is_conjunction and is_adverb and _text(adverb) in ("so", "yet"):
            adverb.children[0].label = "CC"
            phrase.splice_out(adverb)


def _lower_subject_of_adjective(phrase: Part) -> None:
    """`keep (S (NP it) (ADJP simple))`"""
    if phrase.label == "VP" and re.match(r"VB.? NP S\b", _labels(phrase.children)):
        verb, subject, clause = phrase.children[:3]
        if _labels(clause.children) == "ADJP" and _SMALL_CLAUSE_VERBS.fullmatch(verb.text):
            subject.function, clause.function = "SBJ", None
            clause.take([subject], phrase)


def _drop_needless_phrases(phrase: Part) -> None:
    """A single word is no NML, and `and then` is no CONJP."""
    for child in list(phrase.children):
        if child.label == "CONJP" and len(child.children) == 2 and _text(child) == "and then":
            if child.children[1].text:
                child.wrap(child.children[1:], "ADVP", None)
            phrase.splice_out(child)
        elif child.label == "NML" and len(child.children) == 1 and child.children[0].text:
            phrase.splice_out(child)


def _retag_preposition(phrase: Part) -> None:
    """`to` before a noun is IN, as in EWT and GUM, which the tagger also learns from."""
    for child in phrase.children if phrase.label in ("PP", "WHPP", "QP") else ():
        if child.label == "TO":
            child.label = "IN"


_RULES: tuple[Callable[[Part], None], ...] = (
    _drop_repeated_phrase,
    _retag_preposition,
    _drop_needless_phrases,
    _uninvert_small_clause,
    _flatten_complement_of_adjective,
    _flatten_complement_of_noun,
    _make_in_order_a_conjunction,
    _drop_reduced_relative,
    _flatten_stacked_modifiers,
    _split_partitive,
    _trim_quantifier_phrases,
    _relabel_coordinated_clauses,
    _flatten_adverb_of_conjunction,
    _relabel_object_of_preposition,
    _lower_adverbs,
    _invert_copular_question,
    _lower_subject_of_infinitive,
    _lower_subject_of_adjective,
    _lift_conjunction,
    _drop_repeated_phrase,
)
