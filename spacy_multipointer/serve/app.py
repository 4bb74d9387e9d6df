"""The routes: the page's own files, and the calls, which take and give JSON."""

import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

import bottle

from ..errors import MultipointerError
from ..query import PatternError
from .calls import Arguments, Calls, Reply
from .corpus import Corpus
from .editor import StaleError
from .models import Models
from .store import SaveError, Store

_STATIC = Path(__file__).with_name("static")
# Stated here, since Windows looks types up in a registry that other programs change.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_STATUSES = {StaleError: 409, SaveError: 507}


def make_app(models: Models, corpus: Corpus | None, store: Store | None) -> bottle.Bottle:
    """Return the WSGI application. A corpus comes with the store for its corrections."""
    app, calls = bottle.Bottle(), Calls(models, corpus, store)
    for path in _STATIC.iterdir():
        if path.suffix in _TYPES:
            route = "/" if path.name == "index.html" else f"/{path.name}"
            app.get(route, callback=partial(_send, path))
    for name in vars(Calls):
        if not name.startswith("_"):
            app.post(f"/api/{name}", callback=partial(_answer, getattr(calls, name)))
    app.default_error_handler = _describe_error
    return app


def _send(path: Path) -> bytes:
    bottle.response.content_type = f"{_TYPES[path.suffix]}; charset=utf-8"
    return path.read_bytes()


def _answer(call: Callable[[Arguments], Reply]) -> Reply:
    try:
        return call(
            Arguments(
                bottle.request.environ["wsgi.input"].read(max(0, bottle.request.content_length))
            )
        )
    except PatternError as error:
        bottle.response.status = 400
        return {"error": error.cause, "position": error.position}
    except MultipointerError as error:
        bottle.response.status = _STATUSES.get(type(error), 400)
        return {"error": str(error)}
    except Exception as error:
        traceback.print_exc()
        bottle.response.status = 500
        return {"error": f"the server has failed with {error!r}. The terminal shows more"}


def _describe_error(error: bottle.HTTPError) -> str:
    bottle.response.content_type = "text/plain; charset=utf-8"
    return error.status_line
