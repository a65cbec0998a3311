"""A link's text to the title that it means, by the rules of MediaWiki's title parser."""

import re
import unicodedata
from dataclasses import dataclass
from html.entities import html5
from urllib.parse import unquote

from perron.builders.wikipedia.prefixes import NAMESPACES, OTHER_WIKIS
from perron.builders.wikipedia.problems import Problem

_MAX_BYTES = 255
_DOTTED_I = ("az", "kaa", "kk", "tr")
_URL = re.compile(r" *(?:(?:[a-z]+:)?//|mailto:|news:|urn:)", re.IGNORECASE)
_REFERENCE = re.compile(r"&(?:#([0-9]{1,9})|#[xX]([0-9A-Fa-f]{1,8})|(\w+));")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_SPACES = re.compile("[ _\xa0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+")
_ILLEGAL = re.compile(
    r"[<>\[\]{}|\x00-\x1f\x7f\ufffd]|%[0-9A-Fa-f]{2}|&[A-Za-z0-9\x80-\U0010ffff]+;|~~~|^:"
    r"|(?:^|/)\.\.?(?:/|$)"
)
_MEDIA = re.compile(r"\.(?:jpe?g|png|gif|svg|tiff?|webp|og[agv]|webm|pdf|djvu)$", re.IGNORECASE)


@dataclass(frozen=True)
class Site:
    """What an export's siteinfo says of its titles. Prefixes are in lower case."""

    namespaces: frozenset[str] = NAMESPACES
    own_prefixes: frozenset[str] = frozenset()  # interwiki prefixes that lead back to this wiki
    capitalizes: bool = True
    language: str = "en"

    def target(self, link: str) -> str | Problem:
        if _URL.match(link):
            return Problem.EXTERNAL_LINKS
        text = unquote(link)
        if "&" in text:
            text = _REFERENCE.sub(_character, text)
        text, mark, _ = tidy(text).partition("#")
        text = text.removeprefix(":").strip(" ")
        while ":" in text:
            prefix, _, rest = text.partition(":")
            prefix = prefix.rstrip(" ").lower()
            # Another wiki's other names for File are in no export, and in no list of ours.
            if prefix in self.namespaces or (prefix not in OTHER_WIKIS and _MEDIA.search(rest)):
                return Problem.NAMESPACE_LINKS
            if prefix in self.own_prefixes:
                text = rest.lstrip(" ")
            elif prefix in OTHER_WIKIS:
                return Problem.INTERWIKI_LINKS
            else:
                break
        if not text and mark:
            return Problem.ANCHOR_LINKS
        return self.capitalized(text) if is_valid(text) else Problem.INVALID_LINKS

    def capitalized(self, title: str) -> str:
        if not self.capitalizes:
            return title
        # Title case leaves Georgian alone, and a letter that would become two, like ß, stays.
        first = "İ" if title[0] == "i" and self.language in _DOTTED_I else title[0].title()
        return first + title[1:] if len(first) == 1 else title


def tidy(text: str) -> str:
    text = _DIRECTION_MARKS.sub("", unicodedata.normalize("NFC", text))
    return _SPACES.sub(" ", text).strip(" ")


def is_valid(title: str) -> bool:
    return 0 < len(title.encode()) <= _MAX_BYTES and not _ILLEGAL.search(title)


def _character(reference: re.Match[str]) -> str:
    """Unlike a browser, MediaWiki needs the semicolon: `R&copy` stays as it is."""
    decimal, hexadecimal, name = reference.groups()
    if name:
        return html5.get(f"{name};", reference[0])
    code = int(decimal) if decimal else int(hexadecimal, 16)
    return "\ufffd" if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF else chr(code)
