"""An arc of the dependency tree, as a view of a Doc."""

from dataclasses import dataclass

from spacy.tokens import Token


@dataclass(frozen=True, slots=True, eq=False)
class Dependency:
    """A word's arc. Like a `Constituent`, it equals its counterpart in a copy of the Doc."""

    dependent: Token
    """The word that the arc leads to."""
    head: Token | None
    """The word that it depends on, or `None` at the root."""
    label: str
    """The treebank's label with its subtype; `ROOT` at the root, as in `token.dep_`."""
    confidence: float | None
    """The model's probability that the arc is right; `None` for a treebank's or a corrected one."""

    def __eq__(self, other: object) -> bool:
        return self._value() == other._value() if isinstance(other, Dependency) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._value())

    def _value(self) -> tuple[object, ...]:
        head = None if self.head is None else (self.head.i, self.head.orth)
        return self.dependent.i, self.dependent.orth, head, self.label
