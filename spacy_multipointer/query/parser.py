"""The syntax of a whole pattern.

pattern    = expression { ":" expression } { " | " pattern }
expression = node [ relations ]
relations  = relation { [ "&" ] relation } { "|" relations }
relation   = [ "!" | "?" ] ( "[" relations "]" | "(" relations ")" | "<..." children
                           | operator [ "+(" pattern ")" ] node )
children   = "{" pattern { ";" pattern } "}"
node       = named { "|" named }
named      = [ "!" ] option { "|" option } [ "=" name ]
option     = ( "(" pattern ")" | "[" pattern "]" | "=" name | "~" name | description ) attributes

As in Tregex, a bar with a space beside it separates patterns, and one without joins options.
"""

import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from .conditions import AllOf, AnyOf, Capture, Condition, Link, Not, Optional, Reference, Related
from .node_syntax import NAMELESS, NODE_START, RELATION_GROUP, NodeReader
from .relations import (
    ANYWHERE,
    DEPENDENCY_OPERATORS,
    GAP_OPERATORS,
    HEAD_OPERATORS,
    find_relation,
    nth_child,
)
from .scanner import Scanner

MAX_NESTING = 30

_T = TypeVar("_T")

_OPERATOR = r"==|~>|<[~=]|[<>.,]\+(?=\()|[<>]+(?:-?[0-9]+|[-,'`:#^])?|[$%](?:[.,]+|\++|-+)?|\.+|,+"
_CHAINS = ("<+", ">+", ".+", ",+")
_RELATION_START = rf"[&!?\[]|{RELATION_GROUP}|{_OPERATOR}"
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_TIGHT_BAR = rf"\|(?!\s)(?={NODE_START})"
_BAR_BEFORE_NODE = rf"\|(?=\s*{NODE_START})"
_BAR_BEFORE_RELATION = rf"\|(?!\s*{NODE_START})"
_AMBIGUOUS_BAR = (
    "this | could join two labels or two patterns: write A|B without spaces for either label, "
    "or put each pattern in round brackets"
)


class _Option(NamedTuple):
    description: Condition
    attributes: list[Condition]
    is_named: bool
    """False for `*` and for attributes alone."""


class Parser:
    def __init__(self, text: str) -> None:
        self.scanner = Scanner(text)
        self.names: list[str] = []
        """The names that can be referred to here, in the order in which they were given."""
        self.nodes = NodeReader(self.scanner)
        self._depth = 0
        self._ended_in_relation = False

    def pattern(self) -> Condition:
        condition = self._patterns()
        if stray := self.scanner.peek(r"[])}]"):
            self.scanner.fail(f"this {stray[0]} closes nothing")
        self.scanner.expect(r"\Z", "an operator, such as < or .., or the end of the pattern")
        return condition

    def _patterns(self) -> Condition:
        bar_after_relation: re.Match[str] | None = None

        def take_bar() -> re.Match[str] | None:
            nonlocal bar_after_relation
            bar = self.scanner.take(r"\|")
            bar_after_relation = bar if self._ended_in_relation else None
            return bar

        return AnyOf.join(self._alternatives(lambda: self._segments(bar_after_relation), take_bar))

    def _segments(self, bar_after_relation: re.Match[str] | None) -> Condition:
        parts = [self._expression(bar_after_relation)]
        while self.scanner.take(":"):
            parts.append(Related(ANYWHERE, self._expression()))
        return AllOf.join(parts)

    def _expression(self, bar_after_relation: re.Match[str] | None = None) -> Condition:
        """Refuses `NP | PP < DT` and `NP < DT | JJ`, which Tregex and tgrep read differently."""
        scanner, spaced_bars = self.scanner, list[re.Match[str]]()
        is_bracketed = scanner.peek(r"[(\[]")

        def take_bar() -> re.Match[str] | None:
            if (bar := self._take_tight_bar()) or is_bracketed:
                return bar
            if bar := scanner.take(_BAR_BEFORE_NODE):
                spaced_bars.append(bar)
            return bar

        node = self._node(take_bar)
        if not scanner.peek(_RELATION_START):
            if bar_after_relation and not is_bracketed:
                scanner.fail(_AMBIGUOUS_BAR, bar_after_relation.start())
            self._ended_in_relation = False
            return node
        if spaced_bars:
            scanner.fail(_AMBIGUOUS_BAR, spaced_bars[0].start())
        relations = self._relations()
        self._ended_in_relation = True
        return AllOf([node, relations])

    def _relations(self) -> Condition:
        return AnyOf.join(
            self._alternatives(self._conjunction, lambda: self.scanner.take(_BAR_BEFORE_RELATION))
        )

    def _conjunction(self) -> Condition:
        parts = [self._relation()]
        while self.scanner.take("&") or self.scanner.peek(_RELATION_START):
            parts.append(self._relation())
        return AllOf.join(parts)

    def _relation(self) -> Condition:
        if self.scanner.take(r"\?"):
            return Optional(self._plain_relation())
        return self._perhaps_negated(self._plain_relation)

    def _plain_relation(self) -> Condition:
        scanner = self.scanner
        if opening := scanner.take(r"[(\[]"):
            return self._enclosed(self._relations, opening)
        if scanner.take(r"<\.\.\."):
            return self._enclosed(self._children, scanner.expect(r"\{", "{, as in <... {A; B}"))
        # If x is a name, `<=x` and `<~x` are `<` before `=x` and `~x`.
        before_name = (found := scanner.peek(r"<[=~](\w+)")) and found[1] in self.names
        operator = scanner.expect("<" if before_name else _OPERATOR, "an operator, such as < or ..")
        is_chain = operator[0] in _CHAINS
        relation = find_relation(operator[0][0] if is_chain else operator[0])
        if relation is None:
            scanner.fail(f"there is no operator {operator[0]}", operator.start())
        self.nodes.uses_heads |= operator[0] in HEAD_OPERATORS
        self.nodes.uses_gaps |= operator[0] in GAP_OPERATORS
        if operator[0] in DEPENDENCY_OPERATORS:
            self.nodes.layers.append("dep")
        via = self._enclosed(self._patterns, scanner.expect(r"\(", "(")) if is_chain else None
        if via is not None and (via.has_captures or via.has_references):
            scanner.fail("the links of a chain cannot have names", operator.end())
        return Related(relation, self._node(self._take_tight_bar), via)

    def _children(self) -> Condition:
        """Read the list in `A <... {B; C}`, which describes all children of A in order."""
        children = [self._patterns()]
        while self.scanner.take(";"):
            children.append(self._patterns())
        parts: list[Condition] = [Related(nth_child(n), c) for n, c in enumerate(children, start=1)]
        return AllOf([*parts, Not(Related(nth_child(len(parts) + 1), AllOf([])))])

    def _take_tight_bar(self) -> re.Match[str] | None:
        return self.scanner.take(_TIGHT_BAR, attached=True)

    def _node(self, take_bar: Callable[[], object]) -> Condition:
        """A name covers the options before it, back to the last name, as in `NP|PP=x|S=y`."""
        return AnyOf.join(self._alternatives(lambda: self._named(take_bar), self._take_tight_bar))

    def _named(self, take_bar: Callable[[], object]) -> Condition:
        node = self._perhaps_negated(lambda: _join(self._alternatives(self._option, take_bar)))
        if not self.scanner.take("=(?!=)"):
            return node
        name = self.scanner.expect(r"\w+", "a name")
        if name[0] in self.names:
            self.scanner.fail(f"the name {name[0]!r} is taken: choose another", name.start())
        self.names.append(name[0])
        return AllOf([node, Capture(name[0]), *self.nodes.attributes()])

    def _option(self) -> _Option:
        scanner = self.scanner
        is_named = not scanner.peek(NAMELESS)
        if opening := scanner.take(r"[(\[]"):
            option = self._enclosed(self._patterns, opening)
        elif reference := scanner.take(r"([=~])(\w+)"):
            if (name := reference[2]) not in self.names:
                cause = f"no earlier node is named {name!r}: name one as in NP={name}"
                scanner.fail(cause, reference.start())
            option = Reference(name) if reference[1] == "=" else Link(name)
        else:
            option = self.nodes.name()
        return _Option(option, self.nodes.attributes(), is_named)

    def _alternatives(self, read: Callable[[], _T], take_bar: Callable[[], object]) -> list[_T]:
        """Each may give the same names as the others."""
        before, given = self.names, []
        options: list[_T] = []
        while not options or take_bar():
            self.names = list(before)
            options.append(read())
            given += self.names
        self.names = list(dict.fromkeys(given))
        return options

    def _perhaps_negated(self, read: Callable[[], Condition]) -> Condition:
        if not self.scanner.take("!"):
            return read()
        before = list(self.names)
        negation = Not(read())
        self.names = before
        return negation

    def _enclosed(self, read: Callable[[], Condition], opening: re.Match[str]) -> Condition:
        self._depth += 1
        if self._depth > MAX_NESTING:
            self.scanner.fail(f"brackets nest more than {MAX_NESTING} deep", opening.start())
        condition = read()
        self.scanner.close(_CLOSING[opening[0]], opening)
        self._depth -= 1
        return condition


def _join(options: list[_Option]) -> Condition:
    """Attributes also apply to the options before them that have none, as in `NP|PP{gap}`."""
    groups, waiting = [], []
    for description, attributes, is_named in options:
        if not is_named:
            groups.append(AllOf.join([description, *attributes]))
            continue
        waiting.append(description)
        if attributes:
            groups.append(AllOf([AnyOf.join(waiting), *attributes]))
            waiting = []
    return AnyOf.join([*groups, *waiting])
