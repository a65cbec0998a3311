"""Static HTML dumps: one page a line, as `PageName:<html...>`.

In their names a tilde stands for the colon after a namespace, as in `Talk~Rome`.
"""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from perron.builders.wikipedia.pages import Page
from perron.builders.wikipedia.problems import Problem
from perron.model.errors import import_extra

# A footer such as `Contact: <dumps@example.org>` is no page.
PAGE_START = re.compile(rb"([^:]*):(?:[ \t]|\xef\xbb\xbf)*(?=<).*?<(?i:!doctype|html|div)\b", re.S)
_PAGE_END = b"</html>"
_NEXT_PAGE = re.compile(rb"[^:<>]+:[ \t]*<(?i:!doctype|html)\b")
_ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_BLANKS = "\ufeff \t\r\n"
_BODY, _LINKS = "div#bodyContent", "a[href]"


@dataclass(frozen=True)
class StaticDump:
    separator: bytes = b"\n"
    name = "html"

    def split(self, record: bytes) -> list[bytes]:
        """`cat` joins two pages on a line, where a file lacks its last line end."""
        pages, end = [], len(record)
        while (at := record.rfind(_PAGE_END, 0, end)) >= 0:
            if _NEXT_PAGE.match(record, start := at + len(_PAGE_END)):
                pages.append(record[start:])
                record = record[:start]
            end = at
        return [record, *reversed(pages)]

    def page(self, record: bytes, file: str) -> Page | None:
        if not (start := PAGE_START.match(record)):
            line = record[:200].decode(errors="replace").strip(_BLANKS)
            return Page(line, None, problem=Problem.OTHER_LINES) if line else None
        written = start[1].decode(errors="replace").strip(_BLANKS)
        if isinstance(name := _decoded(written), Problem):
            is_foreign = name is Problem.NAMESPACE_LINKS
            problem = Problem.NAMESPACE_PAGES if is_foreign else Problem.INVALID_PAGES
            return Page(written, None, problem=problem)
        if (body := _parse(record).css_first(_BODY)) is None:
            return Page(name, problem=Problem.PAGES_WITHOUT_BODY)
        links = [anchor.attrs["href"] or "" for anchor in body.css(_LINKS)]
        unfinished = Problem.UNFINISHED_PAGES if is_unfinished(record) else None
        return Page(name, links=links, problem=unfinished)

    def target(self, link: str) -> str | Problem:
        link = link.strip(_BLANKS)
        if _ABSOLUTE.match(link):
            return Problem.EXTERNAL_LINKS
        if link.startswith("#"):
            return Problem.ANCHOR_LINKS
        file = link.partition("#")[0].partition("?")[0].rpartition("/")[2]
        return _decoded(file[:-5]) if file.endswith(".html") else Problem.INVALID_LINKS

    def unseen_links(self, record: bytes) -> list[tuple[str, str]]:
        tree = _parse(record)
        if body := tree.css_first(_BODY):
            body.decompose()
        return [(anchor.attrs["href"] or "", "outside bodyContent") for anchor in tree.css(_LINKS)]


def is_unfinished(line: bytes) -> bool:
    return b"</html" not in line[-1024:].lower() and b"</html" not in line.lower()


def _decoded(written: str) -> str | Problem:
    """No title holds `%` and two hex digits, so decoding a page's own name can only mend it."""
    name = unquote(written)
    if "~" in name:
        return Problem.NAMESPACE_LINKS
    is_valid = name and "\ufffd" not in name and (name.isprintable() or min(name) >= " ")
    return name if is_valid else Problem.INVALID_LINKS


def _parse(line: bytes) -> Any:
    lexbor = import_extra("selectolax.lexbor", "wikipedia", "Reading an HTML dump")
    return lexbor.LexborHTMLParser(line[line.index(b":") + 1 :])
