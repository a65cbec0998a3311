"""s3:// and gs:// on the embedded engines, against servers on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import deltalake
import pyarrow as pa
import pytest

import perron
from tests.deploy.conftest import aws  # noqa: F401
from tests.io.checks import rows_of

OBJECTS = {
    "t/day=1/e.csv": b"src,dst\na,b\n",
    "t/day=2/e.csv": b"src,dst\nb,c\n",
    "t/_temporary/e.csv": b"src,dst\nx,y\n",
    "t/_SUCCESS": b"",
}
BOTH = [("a", "b", 1), ("b", "c", 2)]


def edges(url, **options):
    return sorted(rows_of(perron.read(url, **options))[1])


def test_s3(aws, cli, tmp_path):  # noqa: F811
    s3 = aws.client("s3")
    for key, content in OBJECTS.items():
        s3.put_object(Bucket="graphs", Key=key, Body=content)
    for url in (
        "s3://graphs/t",
        "s3a://graphs/t/",
        "s3://graphs/t/*/*.csv",
        "s3://graphs/**/e.csv",
    ):
        assert edges(url) == BOTH
    assert edges("s3://graphs/t/day=2/e.csv", engine="duckdb") == [("b", "c")]
    query = ("SELECT SUM(day) AS n FROM t", "--table", "t=s3://graphs/t", "--format", "json")
    assert cli("sql", *query).json() == [{"n": 3}]
    cli("degrees", "s3://graphs/gone").assert_refused("s3://graphs/gone does not exist")

    cli("build", "edges", "s3://graphs/t", "--undirected", "-o", "up")
    deltalake.write_deltalake(tmp_path / "up/_lake", pa.table({"src": [1], "dst": [2]}))
    newer = pa.table({"src": [3], "dst": [4]})
    deltalake.write_deltalake(tmp_path / "up/_lake", newer, mode="overwrite")
    for file in filter(lambda path: path.is_file(), (tmp_path / "up").rglob("*")):
        s3.upload_file(str(file), "graphs", file.relative_to(tmp_path).as_posix())
    graph = perron.read("s3://graphs/up")
    assert (graph.directed, sorted(rows_of(graph)[1])) == (False, BOTH)
    assert edges("s3://graphs/up/_lake") == [(3, 4)]


class Bucket(BaseHTTPRequestHandler):
    """As much of Cloud Storage's JSON API as reading needs."""

    def do_GET(self):
        url = urlsplit(self.path)
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        key = unquote(url.path.partition("/o/")[2])
        if key and key not in OBJECTS:
            return self.reply(404, b"{}")
        if query.get("alt") == "media":
            return self.reply(200, OBJECTS[key])
        keys = [key] if key else [k for k in OBJECTS if k.startswith(query.get("prefix", ""))]
        items = [{"bucket": "graphs", "name": k, "size": str(len(OBJECTS[k]))} for k in keys]
        return self.reply(200, json.dumps(items[0] if key else {"items": items}).encode())

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def test_google_cloud_storage(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Bucket) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", f"http://127.0.0.1:{server.server_port}")
        try:
            assert edges("gs://graphs/t") == BOTH
            assert edges("gs://graphs/t/day=1/e.csv") == [("a", "b")]
            with pytest.raises(perron.InputError, match="does not exist"):
                perron.read("gs://graphs/gone")
        finally:
            server.shutdown()
