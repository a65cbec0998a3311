"""Draws a page and drags it about in Chromium, a frame for each move: `EDGES RECORD CHROMIUM`."""

import json
import sys
import time
from pathlib import Path

import perron
from tests.browser import chromium

MOVES = 120

edges, record, program = sys.argv[1:]
perron.draw(perron.read(edges), page := Path(f"{record}.html"))
with chromium(program) as browser:
    browser.open(page)
    browser.value("void (await ready)")
    browser.frame()
    start = time.perf_counter()
    browser.drag(*((500 + move, 400 + move // 2) for move in range(MOVES + 1)))
    Path(record).write_text(json.dumps({"rate": MOVES / (time.perf_counter() - start)}))
