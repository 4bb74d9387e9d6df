"""Changes to spaCy's tokenizer, for the pipelines in which it is ours to choose."""

import re
from typing import Any

from spacy.attrs import ORTH
from spacy.lang.char_classes import ALPHA, ALPHA_LOWER
from spacy.lang.tokenizer_exceptions import URL_PATTERN
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex

# Combining accents, ligatures and the soft hyphen, which spaCy does not take for letters.
_MORE_LETTERS = "\u0300-\u036f\ufb00-\ufb06\xad"
_CAPITAL, _SMALL = "[A-ZÀ-ÖØ-Þ]", f"[a-zß-öø-ÿ{_MORE_LETTERS}]"
_PICTURE = "[©®‼⁉™ℹ\u2190-\u2bff〰〽㊗㊙\U0001f000-\U0001faff]"
# The variation selectors, the skin tones, and the tags that spell a region's flag.
_MODIFIER = "[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]"
# An emoji of several code points: a country's flag, a key, or a modified or joined picture.
_EMOJI = (
    "[\U0001f1e6-\U0001f1ff]{2}|[0-9#*]\ufe0f?\u20e3"
    f"|{_PICTURE}(?:{_MODIFIER}|\u200d{_PICTURE}){{1,12}}"
)
_RAISED = "[¹²³⁰⁴-⁹]"
_BRACKETED = r"\[\d{1,3}(?:[,–-]\d{1,3})*\]"
_CLOSING = '[”“’‘»«")]'
_AFTER_WORD = rf"(?:(?<={_SMALL}{{3}})|(?<=\d{{4}})|(?<=[.,;:!?\]])|(?<={_CLOSING}))"
_SUFFIXES = [
    rf"(?<=\S){_BRACKETED}",
    # Not after a unit, as in m² and km².
    rf"{_AFTER_WORD}{_RAISED}+",
    f"(?:{_EMOJI})",
]
_OWN_SUFFIXES = {
    "en": [r"(?<=[A-Z])(?:N['’]T|['’](?:M|D|RE|VE|LL))"],
    "de": [
        rf"(?<={_SMALL}{{2}})'s",
        rf"(?<={_CAPITAL}{{2}})'S",
        # After a number that is no ordinal. Those of three digits are round, as for a jubilee.
        r"(?:(?<=\d{4})|(?<=\d\d[1-46-9])|(?<=\d\.\d{3})|(?<=\d[,:]\d)|(?<=\d[,:]\d\d)"
        r"|(?<=\d{4}[/–-]\d\d))\.",
    ],
}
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
# spaCy wants the last part of a host's name in lower case.
_ADDRESS_IN_CAPITALS = (
    r"^(?:(?:[A-Z]+://|WWW\.|[A-Z\d._+-]+@)[A-Z\d.-]+\.[A-Z]{2,}|[A-Z\d.-]+\.(?:COM|ORG|NET|EDU|GOV))"
    r"(?::\d+)?(?:[/?#]\S*)?$"
)
# spaCy takes these for Dutch abbreviations, but they are far more often words or names.
_DUTCH_WORDS = (
    "al bel best cap dat ex hand hert it kg kon lat mand me os pan pas pers pk pol rep top trim "
    "ver vol volg volt Al Bel Belg Best Dat Hand Max Pas Pers Pol RTL Tom Top VN VS Ver Vol"
)
# The English contractions without an apostrophe that are still unmistakable in capitals.
_RUN_TOGETHER = re.compile("[a-z]{2,}(?:nt|not|nna|tta)")


def improve_tokenizer(nlp: Language) -> None:
    """Extend the default tokenizer. Any other was chosen by someone, and stays."""
    tokenizer, defaults, lang = nlp.tokenizer, nlp.Defaults, nlp.lang or ""
    if not isinstance(tokenizer, Tokenizer) or not defaults.infixes or not defaults.suffixes:
        return
    prefixes, suffixes, infixes = (
        list(map(str, own or ()))
        for own in (defaults.prefixes, defaults.suffixes, defaults.infixes)
    )
    if (_pattern(tokenizer.suffix_search), _pattern(tokenizer.infix_finditer)) != (
        compile_suffix_regex(suffixes).pattern,
        compile_infix_regex(infixes).pattern,
    ):
        return
    suffixes = [*_SUFFIXES, *_OWN_SUFFIXES.get(lang, ()), *map(_with_more_letters, suffixes)]
    infixes = list(map(_with_more_letters, infixes))
    if lang == "nl":
        infixes = [f"{_NOT_AT_APOSTROPHE}(?:{infix})" for infix in infixes]
    if lang in ("en", "nl"):
        infixes.append(_AFTER_NUMBER)
    # Each new pattern would have all the special cases tokenized again.
    rules, tokenizer.rules = _special_cases(tokenizer.rules or {}, lang), {}
    if _pattern(tokenizer.prefix_search) == compile_prefix_regex(prefixes).pattern:
        tokenizer.prefix_search = compile_prefix_regex([f"(?:{_EMOJI})", *prefixes]).search
    if (urls := _pattern(tokenizer.url_match)).endswith(URL_PATTERN):
        tokenizer.url_match = re.compile(f"{urls}|{_ADDRESS_IN_CAPITALS}").match
    tokenizer.suffix_search = compile_suffix_regex(suffixes).search
    tokenizer.infix_finditer = compile_infix_regex([_EMOJI, *infixes, *_INFIXES]).finditer
    tokenizer.rules = rules


def _pattern(method: Any) -> str:
    return getattr(getattr(method, "__self__", None), "pattern", "")


def _with_more_letters(pattern: str) -> str:
    for letters in (ALPHA, ALPHA_LOWER):
        pattern = pattern.replace(letters, letters + _MORE_LETTERS)
    return pattern


def _special_cases(rules: dict[str, Any], lang: str) -> dict[str, Any]:
    if lang == "nl":
        words = {f"{word}." for word in _DUTCH_WORDS.split()}
        return {text: tokens for text, tokens in rules.items() if text not in words}
    capitals = {
        text.upper(): [token | {ORTH: token[ORTH].upper()} for token in tokens]
        for text, tokens in rules.items()
        if lang == "en" and _RUN_TOGETHER.fullmatch(text)
    }
    return capitals | rules
