"""The syntax of a whole pattern.

pattern   = expression { ":" expression }
expression = node [ relations ]
relations = relation { [ "&" ] relation } { "|" relations }
relation  = [ "!" ] ( "[" relations "]" | operator [ "+(" node ")" ] node )
node      = [ "!" ] option { "|" option } [ "=" name ]
option    = ( "(" expression ")" | "=" name | description ) attributes
"""

import re
from collections.abc import Callable

from .conditions import AllOf, AnyOf, Capture, Condition, Not, Reference, Related
from .node_syntax import NODE_START, NodeReader
from .relations import ANYWHERE, DEPENDENCY_OPERATORS, HEAD_OPERATORS, find_relation
from .scanner import Scanner

MAX_NESTING = 30

_OPERATOR = r"==|~>|<~|[<>]\+(?=\()|[<>]+(?:-?[0-9]+|[-,'`:#^])?|[$%](?:[.,]+|\++|-+)?|\.+|,+"
_RELATION_START = rf"[&!\[]|{_OPERATOR}"


class Parser:
    def __init__(self, text: str) -> None:
        self.scanner = Scanner(text)
        self.names: list[str] = []
        """The names that can be referred to here, in the order in which they were given."""
        self.nodes = NodeReader(self.scanner)
        self._depth = 0

    def pattern(self) -> Condition:
        parts = [self._expression()]
        while self.scanner.take(":"):
            parts.append(Related(ANYWHERE, self._expression()))
        if stray := self.scanner.peek(r"[])}]"):
            self.scanner.fail(f"this {stray[0]} closes nothing")
        self.scanner.expect(r"\Z", "an operator, such as < or .., or the end of the pattern")
        return AllOf.join(parts)

    def _expression(self) -> Condition:
        node = self._node()
        return AllOf([node, self._relations()]) if self.scanner.peek(_RELATION_START) else node

    def _relations(self) -> Condition:
        return self._alternatives(self._conjunction, r"\|")

    def _conjunction(self) -> Condition:
        parts = [self._relation()]
        while self.scanner.take("&") or self.scanner.peek(_RELATION_START):
            parts.append(self._relation())
        return AllOf.join(parts)

    def _relation(self) -> Condition:
        return self._perhaps_negated(self._plain_relation)

    def _plain_relation(self) -> Condition:
        scanner = self.scanner
        if opening := scanner.take(r"\["):
            return self._enclosed(self._relations, opening, "]")
        operator = scanner.expect(_OPERATOR, "an operator, such as < or ..")
        is_chain = operator[0] in ("<+", ">+")
        relation = find_relation(operator[0][0] if is_chain else operator[0])
        if relation is None:
            scanner.fail(f"there is no operator {operator[0]}", operator.start())
        self.nodes.uses_heads |= operator[0] in HEAD_OPERATORS
        if operator[0] in DEPENDENCY_OPERATORS:
            self.nodes.layers.append("dep")
        via = (
            self._enclosed(self._expression, scanner.expect(r"\(", "("), ")") if is_chain else None
        )
        if via is not None and (via.has_captures or via.has_references):
            scanner.fail("the links of a chain cannot have names", operator.end())
        return Related(relation, self._node(), via)

    def _node(self) -> Condition:
        node = self._perhaps_negated(
            lambda: self._alternatives(self._option, rf"\|(?=\s*{NODE_START})")
        )
        if not self.scanner.take("=(?!=)", attached=True):
            return node
        name = self.scanner.take(r"\w+", attached=True) or self.scanner.fail("expected a name")
        if name[0] in self.names:
            self.scanner.fail(f"the name {name[0]!r} is taken: choose another", name.start())
        self.names.append(name[0])
        return AllOf([node, Capture(name[0]), *self.nodes.attributes()])

    def _option(self) -> Condition:
        scanner = self.scanner
        if opening := scanner.take(r"\("):
            option = self._enclosed(self._expression, opening, ")")
        elif reference := scanner.take(r"=(\w+)"):
            if (name := reference[1]) not in self.names:
                cause = f"no earlier node is named {name!r}: name one as in NP={name}"
                scanner.fail(cause, reference.start())
            option = Reference(name)
        else:
            option = self.nodes.name()
        return AllOf.join([option, *self.nodes.attributes()])

    def _alternatives(self, read: Callable[[], Condition], separator: str) -> Condition:
        """Each may give the same names as the others."""
        before, given = self.names, []
        options: list[Condition] = []
        while not options or self.scanner.take(separator):
            self.names = list(before)
            options.append(read())
            given += self.names
        self.names = list(dict.fromkeys(given))
        return AnyOf.join(options)

    def _perhaps_negated(self, read: Callable[[], Condition]) -> Condition:
        if not self.scanner.take("!"):
            return read()
        before = list(self.names)
        negation = Not(read())
        self.names = before
        return negation

    def _enclosed(
        self, read: Callable[[], Condition], opening: re.Match[str], closing: str
    ) -> Condition:
        self._depth += 1
        if self._depth > MAX_NESTING:
            self.scanner.fail(f"brackets nest more than {MAX_NESTING} deep", opening.start())
        condition = read()
        self.scanner.close(closing, opening)
        self._depth -= 1
        return condition
