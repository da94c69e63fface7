"""An HTTP server on a free loopback port, for the length of a `with` block."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class LoopbackServer:
    """Subclasses write `answer(handler)`. Each connection carries one request."""

    port = 0  # Any free one.
    tls = None  # An `SSLContext`, for HTTPS.

    def __enter__(self):
        answer = self.answer

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                with contextlib.suppress(ConnectionError):
                    answer(self)

            do_GET = do_POST = respond  # noqa: N815

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        if self.tls:
            self._server.socket = self.tls.wrap_socket(self._server.socket, server_side=True)
        self.address = f"{'https' if self.tls else 'http'}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


def begin_reply(handler, status=200, **headers):
    handler.send_response(status)
    for name, value in headers.items():
        handler.send_header(name.replace("_", "-"), str(value))
    handler.end_headers()
