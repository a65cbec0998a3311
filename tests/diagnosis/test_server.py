"""Servers that are not a healthy Spark. Real Spark's answers are in test_planted.py."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def serve():
    """Give every request one answer, or none if `status` is None."""
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = self.server.answer
            if status is None:
                over.wait()
                return
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    def answer(status, body=b""):
        server.answer = status, body
        return f"http://127.0.0.1:{server.server_port}"

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield answer
        over.set()
        server.shutdown()


@pytest.mark.parametrize(
    ("status", "body", "exit_status", "words"),
    [
        (200, b"<html>Log in</html>", 2, "did not answer with JSON"),
        (200, b'{"hello": 1}', 2, "does not answer as Spark"),
        (200, b"[]", 2, "no application"),
        (200, b'[{"id": "app-1"}, {"id": "app-2"}]', 2, "'app-1', 'app-2'"),
        (404, b"", 2, "not found"),
        (403, b"", 1, "login"),
        (500, b"", 1, "HTTP 500"),
        (None, b"", 1, "within 0.5 s"),
    ],
)
def test_a_bad_answer_is_explained(cli, serve, status, body, exit_status, words):
    outcome = cli("diagnose", serve(status, body), "--timeout", 30 if status else 0.5)
    assert (outcome.status, outcome.out) == (exit_status, "")
    assert words in outcome.err


def test_a_password_in_the_address_is_not_repeated(cli, serve):
    outcome = cli("diagnose", serve(200).replace("//", "//bob:pw123@"))
    outcome.assert_refused("log in")
    assert "pw123" not in outcome.err
