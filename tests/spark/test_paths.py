"""Local paths, as Spark is given them."""

from pathlib import PureWindowsPath

from perron.engines.spark import paths


def test_a_local_path_keeps_its_characters(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "a b%20#1 é.parquet"
    assert paths.location(name) == f"file://{tmp_path.resolve()}/{name}"
    assert paths.location("s3a://bucket/a b") == "s3a://bucket/a b"


def test_a_windows_drive_is_not_taken_for_a_host(monkeypatch):
    class OnWindows(PureWindowsPath):
        absolute = resolve = lambda self: self

    monkeypatch.setattr(paths, "Path", OnWindows)
    assert paths.location(r"C:\my data\ranks.parquet") == "file:///C:/my data/ranks.parquet"
