"""The syntax of one node: `NP`, `"a word"`, `/regex/`, `*`, and attributes in braces."""

import re

from regex import error as RegexError

from ..trees.tags import short_tag
from .conditions import AllOf, AnyOf, Condition, Not
from .descriptions import (
    COMPARISONS,
    FLAGS,
    NUMBERS,
    TEXTS,
    HasAttribute,
    HasFullLabel,
    HasGroups,
    HasLiteralName,
    HasName,
    IsRoot,
)
from .regexes import Regex, compile_regex, regex_test
from .scanner import Scanner

_BARE = r"""[^][(){}\s;:.,&|<>$!@%^=~"/*#?][^][(){}\s;:.,&|<>$!@%^=~"]*"""
# A tag with its features, as in `WW(pv,tgw,ev)`, needs no quotes either.
_BARE_NAME = rf"\w+\((?:\w[\w,-]*)?\)|{_BARE}"
RELATION_GROUP = r"\([\s(\[!?]*(?:[<>$%.,]|==|~>)"
NODE_START = rf"""!?\s*(?!{RELATION_GROUP})(?:[({{"/*@]|[=~]\w|{_BARE})"""
_WILDCARD = r"\*(?![\w*])|__(?!\w)"
NAMELESS = rf"{_WILDCARD}|\{{"
_QUOTED = r'"((?:[^"\\]|\\.)*)"'
_REGEX = r"/((?:[^/\\]|\\.)*)/(i\b)?"
_TERM = rf"(?>(?:i@)?(?:{_QUOTED}|{_REGEX})|{_BARE})"
# What follows the first function in `NP:SBJ|OBJ` and in `NP:SBJ|PP:LOC{gap}`, and the error for it.
_AMBIGUOUS_AFTER_FUNCTION = {
    rf"\|{_TERM}(?!:[^\s=])": (
        "this | could join two functions or two labels: write A{function=x|y} for either "
        "function, or (A:x)|B for either node"
    ),
    rf"\|(?:\*|{_TERM}):{_TERM}\{{": (
        "the attributes after this | could be for one node or for both: write (A:x|B:y){gap} "
        "for both, or A:x|(B:y{gap}) for one"
    ),
}
# Inside braces nothing is an operator, so that `acl:relcl` and `PRP$` need no quotes.
_BARE_VALUE = r"""[^{}\s,&|="/][^{}\s,&|]*"""
_ATTRIBUTES = ", ".join(sorted({*TEXTS, *NUMBERS, *FLAGS}))
# `LOC-PRD` is two functions, and `Case=Nom|Number=Sing` two features.
_SEPARATORS = {"function": "-", "morph": "|"}
_EXPECTED_NODE = (
    'a node: a label, tag or word, /regex/ or *; punctuation needs quotes, as in "PRP$"'
)


class NodeReader:
    def __init__(self, scanner: Scanner) -> None:
        self.scanner = scanner
        self.uses_heads = self.uses_gaps = False
        self.terms: dict[tuple[str, str], Condition] = {}
        """Each test of a text, by its attribute and its value as it is written."""
        self.layers: list[str] = []
        """The attributes that are read."""

    def name(self) -> Condition:
        scanner = self.scanner
        # Tregex's `@` asks for the basic category, without functions or features.
        is_basic = bool(scanner.take(r'@(?=[\w"/*-])'))
        if scanner.take(_WILDCARD) or scanner.peek(r"\{"):
            return AllOf([])
        return self._term("name", _BARE_NAME, _EXPECTED_NODE, is_basic=is_basic)

    def attributes(self) -> list[Condition]:
        """What is attached to a name: `:function`, or attributes in braces."""
        scanner, conditions = self.scanner, []
        while opening := scanner.take(r":(?![\s=])", attached=True) or scanner.take(r"\{"):
            if opening[0] == ":":
                conditions.append(self._term("function", _BARE, "a function"))
                for ambiguous, cause in _AMBIGUOUS_AFTER_FUNCTION.items():
                    if scanner.peek(ambiguous, attached=True):
                        scanner.fail(cause)
                continue
            conditions.append(self._attribute())
            while scanner.take("[,&]"):
                conditions.append(self._attribute())
            if not scanner.peek(r"\}|\Z"):
                scanner.fail("expected a comma or }")
            scanner.close("}", opening)
        return conditions

    def _attribute(self) -> Condition:
        if self.scanner.take("!"):
            return _lacking(self._plain_attribute())
        return self._plain_attribute()

    def _plain_attribute(self) -> Condition:
        scanner = self.scanner
        found = scanner.expect(r"\w+", f"an attribute: {_ATTRIBUTES}")
        name = found[0]
        self.uses_gaps |= name in ("gap", "gaps", "gap_length")
        if name in FLAGS and not (name in TEXTS and scanner.peek("!?=")):
            self.uses_heads |= name == "head"
            return HasAttribute(FLAGS[name])
        if name in NUMBERS:
            self.layers.append(name)
            compare = COMPARISONS[
                scanner.expect("[<>!]?=|[<>]", f"a comparison, as in {name}>1")[0]
            ]
            bound, get = float(scanner.expect(r"\d*\.?\d+", "a number")[0]), NUMBERS[name]
            return HasAttribute(
                lambda index, node: (
                    (value := get(index, node)) is not None and compare(value, bound)
                )
            )
        if name not in TEXTS:
            scanner.fail(f"there is no attribute {name!r}: use {_ATTRIBUTES}", found.start())
        sign = scanner.expect("!?=", f"= or != and a value for {name}")[0]
        options = [self._term(name, _BARE_VALUE, "a value")]
        while scanner.take(r"\|"):
            options.append(self._term(name, _BARE_VALUE, "a value"))
        return AnyOf.join(options) if sign == "=" else _lacking(AnyOf.join(options))

    def _term(self, attribute: str, bare: str, what: str, *, is_basic: bool = False) -> Condition:
        start = self.scanner.next_start
        value = self._value(bare, what)
        written = self.scanner.text[start : self.scanner.position]
        if attribute != "name":
            condition = _text_condition(attribute, value)
        elif not isinstance(value, str) and (variables := self._variables(value)):
            condition = HasGroups(value, variables)
        else:
            condition = _name_condition(value, written, is_basic)
        self.terms[attribute, written] = condition
        self.layers.append(attribute)
        return condition

    def _variables(self, regex: Regex) -> list[tuple[int, str]]:
        """Read the `#1%name`s after a regular expression."""
        variables = []
        while found := self.scanner.take(r"#([0-9]{1,4})(%\w+)", attached=True):
            if int(found[1]) > regex.groups:
                self.scanner.fail(f"the regular expression has no group {found[1]}", found.start())
            variables.append((int(found[1]), found[2]))
        return variables

    def _value(self, bare: str, what: str) -> str | Regex:
        scanner = self.scanner
        ignores_case = bool(scanner.take('i@(?=["/])'))
        if quoted := scanner.take(f"(?s){_QUOTED}"):
            text = re.sub(r'\\(["\\])', r"\1", quoted[1])
            whole = rf"\A{re.escape(text)}\Z"
            return compile_regex(whole, ignores_case=True) if ignores_case else text
        if found := scanner.take(f"(?s){_REGEX}"):
            try:
                return compile_regex(found[1], ignores_case=ignores_case or bool(found[2]))
            except (RegexError, ValueError, OverflowError, RecursionError) as error:
                cause, offset = getattr(error, "msg", error), getattr(error, "pos", 0) or 0
                place = min(found.start(1) + offset, found.end(1))
                scanner.fail(f"in the regular expression, {cause}", place)
        if opening := scanner.peek('["/]'):
            scanner.fail(f"this {opening[0]} is never closed: add another")
        return scanner.expect(bare, what)[0]


def _name_condition(value: str | Regex, written: str, is_basic: bool) -> Condition:
    if isinstance(value, str):
        literal = HasLiteralName(value)
        return AnyOf([IsRoot(), literal]) if written == "_ROOT_" else literal
    name, full_label = HasName(value, is_basic=is_basic), HasFullLabel(value)
    return AnyOf([name, full_label]) if full_label.can_match and not is_basic else name


def _text_condition(attribute: str, value: str | Regex) -> Condition:
    get = TEXTS[attribute]
    if not isinstance(value, str):
        test = regex_test(value)
        return HasAttribute(lambda index, node: test(get(index, node)))
    if attribute == "tag":
        return HasAttribute(lambda index, node: value in (tag := get(index, node), short_tag(tag)))
    if separator := _SEPARATORS.get(attribute):
        part = f"{separator}{value}{separator}"
        return HasAttribute(
            lambda index, node: part in f"{separator}{get(index, node) or ''}{separator}"
        )
    return HasAttribute(lambda index, node: get(index, node) == value)


def _lacking(attribute: Condition) -> Condition:
    """Negate an attribute. Leaves are excluded, or every word would lack every attribute."""
    return AllOf([HasAttribute(lambda index, node: True), Not(attribute)])
