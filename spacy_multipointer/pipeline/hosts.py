"""The pipelines that a component is part of, which are called its hosts.

`add_pipe(source=...)` puts one component in several pipelines, and spaCy tells it of none of them.
But whenever a pipeline changes it sets its components' names, and is then on the call stack.
"""

import sys
import traceback
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from weakref import ref

from spacy.language import Language
from spacy.pipeline import DependencyParser
from spacy.tokens import Doc

from ..tokens.noun_chunks import set_chunk_rule

Components = Sequence[tuple[str, Any]]


class Place(NamedTuple):
    """A host, and its enabled components on either side of one."""

    host: Language | None = None
    earlier: Components = ()
    later: Components = ()

    @property
    def precedes_parser(self) -> bool:
        """spaCy's parser leaves its roots the heads that they had, which makes cycles."""
        return _has_parser(self.later)


class Hosted:
    """A component that sets heads, and so has to know what runs after it."""

    overwrite: bool
    _hosts: "_Hosts | None" = None

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name == "name" and (host := next(_calling_pipelines(), None)) is not None:
            self._join(host)

    def find_place(self, docs: Sequence[Doc]) -> Place:
        """Return its place in the host that is running it, or else in that of the Docs."""
        hosts = self._hosts.alive() if self._hosts else []
        if len(hosts) > 1:
            running = [host for host in _calling_pipelines() if host in hosts]
            own = [host for host in hosts if docs and host.vocab is docs[0].vocab]
            hosts = running or own or hosts
        return next(filter(None, map(self._place_in, hosts)), Place())

    def _join(self, host: Language) -> None:
        if (place := self._place_in(host)) is None:
            return
        self._hosts = _Hosts([host, *(self._hosts.alive() if self._hosts else ())])
        # Here, since under `n_process` this process only receives the parsed Docs.
        yields_heads = place.precedes_parser or (_has_parser(place.earlier) and not self.overwrite)
        set_chunk_rule(host.vocab, presume_own=not yields_heads)

    def _place_in(self, host: Language) -> Place | None:
        enabled = host.pipeline
        for number, (_, component) in enumerate(enabled):
            if component is self:
                return Place(host, enabled[:number], enabled[number + 1 :])
        return None


class _Hosts:
    """Weak references that can be pickled, so that a component keeps no pipeline alive."""

    def __init__(self, hosts: Sequence[Language]) -> None:
        self._references = [ref(host) for host in dict.fromkeys(hosts)]

    def __reduce__(self) -> tuple[Any, ...]:
        return _Hosts, (self.alive(),)

    def alive(self) -> list[Language]:
        return [host for reference in self._references if (host := reference()) is not None]


def _has_parser(components: Components) -> bool:
    return any(isinstance(component, DependencyParser) for _, component in components)


def _calling_pipelines() -> Iterator[Language]:
    """Yield the pipelines whose methods are running, the innermost first."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        is_spacys = frame.f_globals.get("__name__") == Language.__module__
        if is_spacys and isinstance(pipeline := frame.f_locals.get("self"), Language):
            yield pipeline
