"""What runs before and after a component in its pipeline, which is called its host.

A factory is given the pipeline that creates the component. `add_pipe(source=...)` puts it in
another, of which spaCy reports only the later components, as `spacy.ty.ListenedToComponent` says.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple
from weakref import ref

from spacy.language import Language
from spacy.pipeline import DependencyParser
from spacy.tokens import Doc

from ..tokens.noun_chunks import set_chunk_rule


class Neighbours(NamedTuple):
    """The enabled components on either side of one."""

    earlier: Sequence[Any] = ()
    later: Sequence[Any] = ()

    @property
    def precedes_parser(self) -> bool:
        """Whether spaCy's parser follows, which makes cycles in a Doc that has heads."""
        return _has_parser(self.later)


class Hosted:
    """A component that sets heads, and so has to know what runs after it."""

    overwrite: bool
    listeners: Sequence[Any] = ()
    listening_components: Sequence[str] = ()

    def join(self, host: Language) -> None:
        """Take note of the pipeline that is creating the component."""
        self._host = _WeakHost(host)
        # These are the later components in whichever pipeline was changed last.
        self._followers: list[Any] = []

    @property
    def host(self) -> Language | None:
        """The pipeline that created the component, if it is still in use."""
        return self._host.get()

    def find_neighbours(self, docs: Sequence[Doc]) -> Neighbours:
        """Return the component's neighbours in the pipeline whose vocabulary the Docs have."""
        host = self.host
        if host is not None and docs and docs[0].vocab is host.vocab:
            own = {id(component) for _, component in host.components} if self._followers else ()
            others = (follower for follower in self._followers if id(follower) not in own)
            # A config that sources a component loads its pipeline with the same vocabulary.
            if not any(getattr(other, "vocab", None) is host.vocab for other in others):
                return self._neighbours_in(host) or Neighbours(later=self._followers)
        return Neighbours(later=self._followers)

    @property
    def listener_map(self) -> dict[str, Any]:
        """It is always empty. spaCy resets it whenever a pipeline with the component changes."""
        return {}

    @listener_map.setter
    def listener_map(self, _: dict[str, Any]) -> None:
        self._followers = []
        if (host := self.host) is not None and (own := self._neighbours_in(host)):
            # This cannot wait for a parse: under `n_process` this process only receives the Docs.
            yields_heads = own.precedes_parser or (_has_parser(own.earlier) and not self.overwrite)
            set_chunk_rule(host.vocab, presume_own=not yields_heads)

    def find_listeners(self, component: Any) -> None:
        """Take note of a later component. spaCy calls this for each, after it resets the map."""
        self._followers.append(component)

    def add_listener(self, listener: Any, component_name: str) -> None:
        """Do nothing, since no layer can listen to this component."""

    def remove_listener(self, listener: Any, component_name: str) -> bool:
        """Return false, since it has no listeners."""
        return False

    def _neighbours_in(self, host: Language) -> Neighbours | None:
        enabled = [component for _, component in host.pipeline]
        for number, component in enumerate(enabled):
            if component is self:
                return Neighbours(enabled[:number], enabled[number + 1 :])
        return None


class _WeakHost:
    """A weak reference that can be pickled, so that a component keeps no pipeline alive."""

    def __init__(self, host: Language | None) -> None:
        self._reference = None if host is None else ref(host)

    def __reduce__(self) -> tuple[Any, ...]:
        return _WeakHost, (self.get(),)

    def get(self) -> Language | None:
        return None if self._reference is None else self._reference()


def _has_parser(components: Sequence[Any]) -> bool:
    return any(isinstance(component, DependencyParser) for component in components)
