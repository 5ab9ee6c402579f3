"""A small HTTP server on loopback, for as long as a block lasts."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def serving(answer):
    """`answer(request)` gives (status, body, headers). Yields the server's address."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body, headers = answer(self)
            sent = (body if isinstance(body, str) else json.dumps(body)).encode()
            usual = {"Content-Type": "application/json", "Content-Length": len(sent)}
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in {**usual, **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(sent)

        do_POST = do_GET

        def log_message(self, *message):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
