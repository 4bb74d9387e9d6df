"""Which tags, lemmas and features the other components of a user's pipeline give."""

from collections.abc import Sequence

from spacy.attrs import LEMMA, MORPH, POS, TAG
from spacy.language import Language
from spacy.pipeline import AttributeRuler, EditTreeLemmatizer, Lemmatizer, Morphologizer

from ...tokens.attributes import NO_FEATURES
from ..tagger import Tagger

_DECLARED = {"token.tag": TAG, "token.pos": POS, "token.lemma": LEMMA, "token.morph": MORPH}


def assigned_attributes(host: Language | None, components: Sequence[object]) -> set[int]:
    """Return the attributes that the components give to words in general.

    Only a component in the `host` has declared them. Elsewhere spaCy's own classes are known.
    """
    if not components:
        return set()
    metas = {id(own): host.get_pipe_meta(name) for name, own in host.components} if host else {}
    found: set[int] = set()
    for component in components:
        if isinstance(component, Tagger):
            found |= component.attributes
        elif isinstance(component, AttributeRuler):
            found |= _mapped_from_tags(component)
        elif isinstance(component, Lemmatizer | EditTreeLemmatizer):
            found.add(LEMMA)
        elif isinstance(component, Morphologizer):
            found |= {MORPH, POS}
        elif (meta := metas.get(id(component))) and meta.factory != "multipointer":
            found |= {_DECLARED[each] for each in meta.assigns if each in _DECLARED}
    return found


def _mapped_from_tags(ruler: AttributeRuler) -> set[int]:
    """Return what a ruler's tag map sets. Its exceptions for single words do not count."""
    found = set()
    for rule in ruler.patterns:
        tokens = [token for pattern in rule["patterns"] for token in pattern]  # type: ignore[union-attr]
        if all(str(key).upper() in ("TAG", "POS") for token in tokens for key in token):  # type: ignore[union-attr]
            attrs = {str(key).upper(): value for key, value in rule["attrs"].items()}  # type: ignore[union-attr]
            if attrs.get("MORPH") not in (None, "", NO_FEATURES):
                found.add(MORPH)
            if "POS" in attrs:
                found.add(POS)
    return found
