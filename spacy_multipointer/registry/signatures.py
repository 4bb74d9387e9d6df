"""Registered functions whose settings are a dataclass."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

_T = TypeVar("_T")


def spread_settings(function: Callable[..., _T]) -> Callable[..., _T]:
    """Take the fields of the dataclass `settings` as arguments, in its place.

    spaCy fills and validates a config by a function's signature.
    """
    signature = inspect.signature(function)
    own = dict(signature.parameters)
    kind = own.pop("settings").annotation
    fields = inspect.signature(kind).parameters
    parameters = sorted([*fields.values(), *own.values()], key=lambda parameter: parameter.kind)
    signature = signature.replace(parameters=parameters)

    @wraps(function)
    def spread(*args: Any, **kwargs: Any) -> _T:
        given = signature.bind(*args, **kwargs).arguments
        settings = kind(**{name: given.pop(name) for name in fields if name in given})
        return function(settings=settings, **given)

    spread.__signature__ = signature  # type: ignore[attr-defined]
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread
