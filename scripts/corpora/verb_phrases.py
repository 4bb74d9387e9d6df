"""Which verb of a clause a phrase belongs to, as TIGER has it. Most gaps come from this.

SQUOIA tends to leave what precedes the subject with the finite verb. In TIGER an auxiliary has its
subject and nothing else, while a modal verb keeps the adverbs.
"""

import re

from .parts import Part

_OBJECTS = ("OA", "DA", "OG", "OP", "OC", "SBP", "CVC")
_MODIFIERS = ("MO", "NG")
_ADVERBS = ("ADV", "AVP", "PTKNEG")
_NON_FINITE = re.compile(r"C?V[PZ]|V[VAM](PP|INF|IZU)")


def split_shared_heads(phrase: Part) -> None:
    """What coordinated verbs share goes to the nearest of them."""
    heads = phrase.having("HD")
    if phrase.label == "VP" and len(heads) == 1 and heads[0].label in ("CVP", "CVZ"):
        heads[0].label = "CVP"
        for child in [child for child in phrase.children if child is not heads[0]]:
            _lower(child, phrase, heads[0])


def attach_to_verbs(phrase: Part) -> None:
    if (complement := _complement(phrase)) is None:
        return
    is_modal = _verb_tag(phrase).startswith("VM")
    for child in phrase.having(*_OBJECTS, *(() if is_modal else _MODIFIERS)):
        if child is not complement and not _is_about_clause(child):
            _lower(child, phrase, complement)
    if is_modal:
        _raise_adverbs(phrase, complement)


def _is_about_clause(part: Part) -> bool:
    """True of `aber`, and of a relative clause whose antecedent is the whole clause."""
    first = min((word for word in part.walk() if word.text), key=lambda word: word.position)
    is_relative = (part.label, part.function) == ("S", "MO") and first.text in ("was", "wobei")
    return is_relative or part.text == "aber"


def _verb_tag(phrase: Part) -> str:
    while heads := phrase.having("HD"):
        phrase = heads[0]
    return phrase.label


def _complement(phrase: Part) -> Part | None:
    """The verb phrase, or the verb, that an auxiliary or a modal verb governs."""
    if phrase.label not in ("S", "VP") or _verb_tag(phrase)[:2] not in ("VA", "VM"):
        return None
    for child in phrase.having("OC", "PD"):
        tag = _verb_tag((child.having("CJ") or [child])[0])
        # An infinitive beside a predicate or an object is a clause of its own.
        is_governed = tag.endswith("PP") or not phrase.having("PD")
        if _NON_FINITE.fullmatch(child.label) and is_governed:
            return child
    return None


def _lower(part: Part, source: Part, target: Part) -> None:
    """To the main verb below `target`, which gets a phrase if it has none."""
    if conjuncts := target.having("CJ"):
        is_after = part.positions[0] > conjuncts[-1].positions[0]
        _lower(part, source, conjuncts[-1 if is_after else 0])
    elif (below := _complement(target)) and _verb_tag(target).startswith("VA"):
        _lower(part, source, below)
    else:
        if target.label != "VP":
            verb = Part(target.label, "HD", target.children, target.position, target.text)
            target.label, target.children, target.text = "VP", [verb], ""
        target.take([part], source)


def _raise_adverbs(clause: Part, complement: Part) -> None:
    """Those that open a stretch of the verb phrase. Any others would leave a gap in it."""
    main = complement
    while below := _complement(main):
        main = below
    if main.label == "VP":
        for child in main.having(*_MODIFIERS):
            if child.label in _ADVERBS and child.positions[0] - 1 not in complement.positions:
                clause.take([child], main)
