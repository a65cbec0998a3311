"""A static HTML dump to adjacency lists, as a plain script does it: bz2, lxml and a dict."""

import bz2
import json
import sys
from pathlib import Path
from urllib.parse import unquote

from lxml import etree

dump, record, output = sys.argv[1:]
parser = etree.HTMLParser(encoding="utf-8")
hrefs = etree.XPath('//div[@id="bodyContent"]//a/@href', smart_strings=False)
links: dict[str, set[str]] = {}
with bz2.open(dump) as lines:
    for line in lines:
        page, _, html = line.partition(b":")
        if b"~" in page:
            continue
        targets = links.setdefault(page.decode(), set())
        for href in hrefs(etree.fromstring(html, parser)):
            path = href.partition("#")[0]
            if "://" not in path and path.endswith(".html"):
                name = unquote(path.rpartition("/")[2][:-5])
                if "~" not in name:
                    targets.add(name)
        targets.discard(page.decode())

with Path(output).open("w", encoding="utf-8") as file:
    file.writelines("\t".join([page, *targets]) + "\n" for page, targets in links.items())
graph = {"vertices": len(set(links).union(*links.values())), "edges": sum(map(len, links.values()))}
Path(record).write_text(json.dumps({"graph": graph}))
