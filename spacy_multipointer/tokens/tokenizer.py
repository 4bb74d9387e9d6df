"""Changes to spaCy's tokenizer, for the pipelines in which it is ours to choose."""

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.util import compile_infix_regex, compile_suffix_regex

_CAPITAL, _SMALL = "[A-ZÀ-ÖØ-Þ]", "[a-zß-öø-ÿ]"
_RAISED = "[¹²³⁰⁴-⁹]"
_BRACKETED = r"\[\d{1,3}(?:[,–-]\d{1,3})*\]"
_CLOSING = '[”“’‘»«")]'
_AFTER_WORD = rf"(?:(?<={_SMALL}{{3}})|(?<=\d{{4}})|(?<=[.,;:!?\]])|(?<={_CLOSING}))"
_SUFFIXES = [
    rf"(?<=\S){_BRACKETED}",
    # Not after a unit, as in m² and km².
    rf"{_AFTER_WORD}{_RAISED}+",
]
# The end of a sentence, with no space before the next.
_INFIXES = [
    rf"(?<={_SMALL}{{2}})[.!?](?={_CAPITAL}(?:{_SMALL}|$|['’]))",
    rf"(?<=\d{{4}})\.(?={_CAPITAL}{_SMALL})",
    rf"(?<={_SMALL}{{2}})(?:[.!?](?={_BRACKETED}{_CAPITAL})|\)(?=\.{_CAPITAL}{_SMALL}))",
    rf"(?<=[.!?]){_BRACKETED}(?={_CAPITAL})",
    rf"(?<={_SMALL}\))\.(?={_CAPITAL}{_SMALL})",
]
# Elsewhere, such a number may be an ordinal, as in 12.Oktober.
_AFTER_NUMBER = rf"(?<=\d{{2}})\.(?={_CAPITAL}{_SMALL})"
# Dutch words hold apostrophes, as in zo’n. spaCy keeps only the straight one in them.
_NOT_AT_APOSTROPHE = r"(?!(?<=\w)’\w)"


def improve_tokenizer(nlp: Language) -> None:
    """A tokenizer that is not its language's default was chosen by someone, and stays."""
    tokenizer, defaults = nlp.tokenizer, nlp.Defaults
    if not isinstance(tokenizer, Tokenizer) or not defaults.infixes or not defaults.suffixes:
        return
    suffixes, infixes = list(defaults.suffixes), list(defaults.infixes)
    own = (
        getattr(f, "__self__", None) for f in (tokenizer.suffix_search, tokenizer.infix_finditer)
    )
    if list(own) != [compile_suffix_regex(suffixes), compile_infix_regex(infixes)]:
        return
    if nlp.lang == "nl":
        infixes = [f"{_NOT_AT_APOSTROPHE}(?:{infix})" for infix in infixes]
    if nlp.lang in ("en", "nl"):
        infixes.append(_AFTER_NUMBER)
    tokenizer.suffix_search = compile_suffix_regex([*_SUFFIXES, *suffixes]).search
    tokenizer.infix_finditer = compile_infix_regex([*infixes, *_INFIXES]).finditer
