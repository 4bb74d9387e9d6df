"""A server on the loopback address that answers only its own page."""

import errno
import os
from collections.abc import Iterable
from socketserver import TCPServer, ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from ..errors import MultipointerError

ADDRESS = "127.0.0.1"
MAX_REQUEST_BYTES = 2_000_000

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class _Handler(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Leave the terminal to warnings and errors."""


class Server(ThreadingMixIn, WSGIServer):
    """Serves a WSGI application at `url`. Port 0 stands for any that is free."""

    daemon_threads = True
    # On Windows, this would let two programs listen on one port.
    allow_reuse_address = os.name != "nt"
    request_queue_size = 64

    def __init__(self, app: WSGIApplication, port: int) -> None:
        try:
            super().__init__((ADDRESS, port), _Handler)
        except OSError as error:
            cause = "is in use" if error.errno == errno.EADDRINUSE else "cannot be used"
            raise MultipointerError(
                f"port {port} {cause}: name another with --port, or 0 for any that is free"
            ) from None
        self.url = f"http://{ADDRESS}:{self.server_port}/"
        suffix = "" if self.server_port == 80 else f":{self.server_port}"
        self._hosts = {ADDRESS + suffix, "localhost" + suffix}
        self._app = app
        self.set_app(self._guarded)

    def server_bind(self) -> None:
        """Bind without looking up the machine's name, which can take many seconds."""
        TCPServer.server_bind(self)
        self.server_name, self.server_port = ADDRESS, self.socket.getsockname()[1]
        self.setup_environ()

    def _guarded(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        def start(status: str, headers: list[tuple[str, str]], *error: Any) -> Any:
            return start_response(status, [*headers, *_HEADERS.items()], *error)

        if refusal := self._refusal(environ):
            status, message = refusal
            start(status, [("Content-Type", "text/plain; charset=utf-8")])
            return [message.encode()]
        return self._app(environ, start)

    def _refusal(self, environ: WSGIEnvironment) -> tuple[str, str] | None:
        """Return the status and the reason if a request is refused. Its body is not read."""
        # Another site can point its own name at this address, but not send ours as the host.
        host = environ.get("HTTP_HOST", "").lower()
        if host not in self._hosts:
            return "403 Forbidden", f"this page is only at {self.url}"
        if environ.get("HTTP_ORIGIN", f"http://{host}") != f"http://{host}":
            return "403 Forbidden", "requests from other sites are refused"
        length = environ.get("CONTENT_LENGTH") or "0"
        if "HTTP_TRANSFER_ENCODING" in environ or not length.isdecimal():
            return "411 Length Required", "a request must state its length"
        if float(length) > MAX_REQUEST_BYTES:
            return "413 Content Too Large", f"a request can have {MAX_REQUEST_BYTES:,} bytes"
        # Browsers let no other site send this type without asking first.
        is_json = environ.get("CONTENT_TYPE", "").startswith("application/json")
        if environ["REQUEST_METHOD"] not in ("GET", "HEAD") and not is_json:
            return "415 Unsupported Media Type", "a request must be JSON"
        return None
