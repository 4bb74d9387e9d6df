"""Which tags, lemmas and features the other components of a user's pipeline give."""

from collections.abc import Iterable

from spacy.attrs import LEMMA, MORPH, POS, TAG
from spacy.language import Language
from spacy.pipeline import AttributeRuler

from ...tokens.attributes import NO_FEATURES
from ..tagger import Tagger

_DECLARED = {"token.tag": TAG, "token.pos": POS, "token.lemma": LEMMA, "token.morph": MORPH}


def assigned_attributes(nlp: Language | None, components: Iterable[tuple[str, object]]) -> set[int]:
    """The attributes that the named components give to words in general."""
    found: set[int] = set()
    for name, component in components:
        if isinstance(component, Tagger):
            found |= component.attributes
        elif isinstance(component, AttributeRuler):
            found |= _mapped_from_tags(component)
        elif nlp is not None and (meta := nlp.get_pipe_meta(name)).factory != "multipointer":
            found |= {_DECLARED[each] for each in meta.assigns if each in _DECLARED}
    return found


def _mapped_from_tags(ruler: AttributeRuler) -> set[int]:
    """A ruler declares nothing. Its tag map counts, but not its exceptions for single words."""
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
