"""SQUOIA's deep phrases as TIGER's flat ones, with TIGER's functions."""

from itertools import pairwise

from spacy_multipointer.trees import Sentence

from .parts import Part, from_parts, to_parts
from .verb_phrases import attach_to_verbs, split_shared_heads

_FOCUS_PARTICLES = ("auch", "erst", "gerade", "insbesondere", "nur", "sogar")
_DEGREE_WORDS = ("so", "ebenso", "genauso")
_HEADS = {"AP": ("ADJA", "ADJD", "PIAT", "CAP", "CARD", "NM"), "AVP": ("ADV", "PROAV", "PWAV")}


def in_tiger_style(sentence: Sentence) -> Sentence:
    root = to_parts(sentence)
    for rule in _RULES:
        for phrase in root.walk():
            if phrase.children:
                rule(phrase)
    return from_parts(root, sentence)


def _drop_unary_phrases(phrase: Part) -> None:
    """Only a name stands over a single phrase."""
    for child in list(phrase.children):
        if len(child.children) == 1 and (child.label != "PN" or child.children[0].text):
            child.children[0].function = child.function
            phrase.splice_out(child)


def _flatten_names(phrase: Part) -> None:
    """A name is made of names and foreign words, or is an ordinary phrase under `PN`."""
    for name in [child for child in phrase.children if child.label == "PN"]:
        for chunk in [child for child in name.children if child.label == "CH"]:
            name.splice_out(chunk)
        labels = [child.label for child in name.children]
        is_ordinary = labels[0] in ("NN", "ADJA") and "FM" not in labels
        for child in name.children:
            child.function = "NK" if is_ordinary else "PNC"
        if labels == ["NN", "NE"]:
            name.label = "NP"
        elif is_ordinary:
            name.wrap(name.children, "NP", "PNC")


def _flatten_kernel(phrase: Part) -> None:
    """Neither a noun phrase nor a prepositional phrase has a head, or a noun phrase as kernel."""
    if phrase.label not in ("NP", "PP"):
        return
    for child in phrase.having("HD"):
        child.function = "AC" if phrase.label == "PP" else "NK"
    for child in phrase.having("NK"):
        if child.label == "NP":
            phrase.splice_out(child)
    for child in phrase.having("NK", "AC"):
        if child.label == "PROAV" and phrase.having("RE"):
            child.function = "PH"
        elif child.label in ("APZR", "APPO"):
            child.function = "AC"
        elif child.text in ("dessen", "deren") and child is not phrase.children[-1]:
            child.function = "AG"


def _name_modifiers(phrase: Part) -> None:
    """After a noun, a phrase with a preposition is `MNR`, and a bare noun phrase is `APP`."""
    if phrase.label in ("NP", "PP") and (kernel := phrase.having("NK")):
        for child in phrase.children[phrase.children.index(kernel[-1]) :]:
            if (child.function, child.label) == ("MO", "PP"):
                child.function = "MNR"
            elif (child.function, child.label) == ("MNR", "NP"):
                child.function = "APP"


def _attach_focus_particles(phrase: Part) -> None:
    """`auch` and its like belong to the phrase that they stand before."""
    if phrase.label in ("S", "VP"):
        for particle, focus in pairwise(list(phrase.children)):
            is_particle = particle.text in _FOCUS_PARTICLES and particle.function == "MO"
            is_next = focus.positions[0] == particle.position + 1
            if is_particle and is_next and focus.label in ("NP", "PP"):
                focus.take([particle], phrase)


def _mark_negation(phrase: Part) -> None:
    """`nicht` heads `noch nicht` and `nicht mehr`, though not `nicht nur`."""
    for child in phrase.children:
        words = [part.text for part in child.children]
        is_negation = child.label == "AVP" and "nicht" in words
        if is_negation and words[words.index("nicht") + 1 :] in ([], ["mehr"], ["einmal"], ["mal"]):
            for part in child.having("HD", "NG", "MO"):
                part.function = "HD" if part.text == "nicht" else "MO"
        elif child.label != "PTKNEG":
            continue
        if child.function in ("MO", "NK"):
            child.function = "NG"


def _supply_head(phrase: Part) -> None:
    if phrase.label in _HEADS and not phrase.having("HD", "PH"):
        for child in [c for c in phrase.having("MO") if c.label in _HEADS[phrase.label]][-1:]:
            child.function = "HD"


def _attach_comparison(phrase: Part) -> None:
    """In `so schnell wie möglich`, the comparison belongs to `so`."""
    degree = [child for child in phrase.having("MO") if child.text in _DEGREE_WORDS][:1]
    if phrase.label in _HEADS and degree and phrase.having("CC") and phrase.having("HD"):
        degree[0].function = "HD"
        phrase.wrap(degree + phrase.having("CC"), "AVP", "MO")


_RULES = (
    _drop_unary_phrases,
    _flatten_names,
    _flatten_kernel,
    _name_modifiers,
    _attach_focus_particles,
    _mark_negation,
    _supply_head,
    _attach_comparison,
    split_shared_heads,
    _drop_unary_phrases,
    attach_to_verbs,
    _drop_unary_phrases,
)
