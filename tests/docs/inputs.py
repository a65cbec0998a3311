"""Fills a folder with what the manual's examples read."""

import gzip
import lzma
import shutil

import xlsxwriter
import zstandard

import perron
from tests.diagnosis.logs import Log, task
from tests.support import ROOT

EDGES = b"1 2\n2 3\n3 1\n3 4\n"


def event_log():
    return Log().job([task()] * 7 + [task(ms=30_000, records=50_000)]).bytes()


def compressed_log(path):
    path.write_bytes(zstandard.compress(event_log()))


def rolling_log(path):
    path.mkdir()
    application = path.name.removeprefix("eventlog_v2_")
    (path / f"events_1_{application}").write_bytes(event_log())
    (path / f"appstatus_{application}").touch()


def workbook(**sheets):
    def save(path):
        with xlsxwriter.Workbook(path) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for at, row in enumerate(rows):
                    sheet.write_row(at, 0, row)

    return save


TRIPS = [["from", "to", "km"], ["Oslo", "Bergen", 463], ["Bergen", "Voss", 106]]

# Stand-ins for downloads, and for files that are not text.
MADE = {
    "parts/0.gz": lambda path: path.write_bytes(gzip.compress(EDGES)),
    "edges.txt.xz": lambda path: path.write_bytes(lzma.compress(EDGES)),
    "trips.xlsx": workbook(February=TRIPS[:2], March=TRIPS),
    "network.xlsx": workbook(Nodes=[["id"], ["Oslo"], ["Bergen"], ["Voss"]], Edges=TRIPS),
    "calls/day=6/0.txt": lambda path: path.write_bytes(b"4 1\n"),
    "calls/day=7/0.txt": lambda path: path.write_bytes(EDGES),
    "states_12.csv.gz": lambda path: perron.generate_positions(path, rows=3000, aircraft=300),
    "simplewiki-latest-pages-articles.xml.bz2": lambda path: perron.generate_wikipedia(
        path, pages=50
    ),
    "spark-events/local-1767268800000.zstd": compressed_log,
    "spark-events/eventlog_v2_app-20260101120000-0001": rolling_log,
}


def make_inputs(folder):
    shutil.copytree(ROOT / "examples" / "data", folder, dirs_exist_ok=True)
    shutil.copytree(ROOT / "examples", folder / "examples")
    for name, make in MADE.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        make(folder / name)
