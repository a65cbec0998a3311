"""MediaWiki XML exports, such as pages-articles.

Text in them is escaped, so `</page>` always ends a page, and each page is parsed by itself. That
lets a file split anywhere, and no document type, hence no entity, ever reaches the parser.
"""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers.expat import ErrorString

from perron.builders.wikipedia.pages import END, REDIRECT, Page, cut_off
from perron.builders.wikipedia.prefixes import NAMESPACES, WIKIPEDIA_ALIASES, local_aliases
from perron.builders.wikipedia.problems import Problem
from perron.builders.wikipedia.titles import Site, is_valid, tidy
from perron.builders.wikipedia.wikitext import links_in, split_hidden
from perron.model.errors import InputError
from perron.model.text import quoted

ROOT = re.compile(
    rb"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+(<mediawiki\b[^>]*>|<!DOCTYPE(?!\s+(?i:html)))",
    re.S,
)
_REDIRECT_TEXT = re.compile(r"\s*#REDIRECT\s*:?\s*\[\[", re.IGNORECASE)


@dataclass(frozen=True)
class Export:
    site: Site
    wiki: str  # its database name, such as enwiki
    name = "xml"
    separator = b"</page>"

    def split(self, record: bytes) -> list[bytes]:
        return [record]

    def page(self, record: bytes, file: str) -> Page | None:
        if (start := record.find(b"<page>")) < 0:
            if not record.rstrip().endswith(b"</mediawiki>"):
                raise cut_off(file)
            return Page(file, END)
        if b"<siteinfo>" in record[:start]:  # exports may have been joined with `cat`
            self._check_wiki(read_export(record, b"", file).wiki, file)
        page = _parse(record, file)
        title, namespace = tidy(page.findtext("title", "")), page.findtext("ns")
        if namespace is None:  # before version 0.6 of the format
            prefix, colon, _ = title.partition(":")
            namespace = "other" if colon and prefix.lower() in self.site.namespaces else "0"
        if namespace.strip() != "0":
            return Page(title, None, problem=Problem.NAMESPACE_PAGES)
        if not is_valid(title):
            return Page(title, None, problem=Problem.INVALID_PAGES)
        title, text = self.site.capitalized(title), _wikitext(page)
        redirect = page.find("redirect")
        if redirect is not None and (target := redirect.get("title")):
            return Page(title, REDIRECT, [target])
        links = links_in(split_hidden(text)[0])
        if redirect is not None or _REDIRECT_TEXT.match(text):
            return Page(title, REDIRECT, links[:1])
        return Page(title, links=links, problem=None if text else Problem.PAGES_WITHOUT_BODY)

    def _check_wiki(self, wiki: str, file: str) -> None:
        if wiki != self.wiki:
            raise InputError(
                f"{file} holds exports of {quoted(self.wiki)} and of {quoted(wiki)}. "
                "Build each by itself."
            )

    def target(self, link: str) -> str | Problem:
        return self.site.target(link)

    def unseen_links(self, record: bytes) -> list[tuple[str, str]]:
        _, hidden = split_hidden(_wikitext(_parse(record, "")))
        return [(link, place) for text, place in hidden for link in links_in(text)]


def read_export(head: bytes, root: bytes, file: str) -> Export:
    """From the start of a file, and its root tag."""
    if root == b"<!DOCTYPE":
        raise InputError(
            f"{file} declares a DOCTYPE, which no MediaWiki export does, and Perron reads no "
            "entities. Give a pages-articles export, or a static HTML dump."
        )
    found = re.search(rb"<siteinfo>.*?</siteinfo>", head, re.DOTALL)
    info = _element(found[0], file) if found else Element("siteinfo")
    spaces = list(info.iter("namespace"))
    names = NAMESPACES | {tidy(space.text).lower() for space in spaces if space.text}
    main_case = next((space.get("case") for space in spaces if space.get("key") == "0"), None)
    host = urlsplit(info.findtext("base", "")).hostname or ""
    edition = host.partition(".")[0]
    if host.endswith(".wikipedia.org"):
        names |= WIKIPEDIA_ALIASES | (set() if edition == "en" else local_aliases(edition, names))
    own = {edition, *["w"] * (host == "en.wikipedia.org")}
    language = re.search(rb'xml:lang="([a-z]+)', root)
    site = Site(
        namespaces=names,
        own_prefixes=frozenset(own if host.count(".") == 2 and ".wik" in host else ()),
        capitalizes=(main_case or info.findtext("case")) != "case-sensitive",
        language=language[1].decode() if language else "en",
    )
    return Export(site, info.findtext("dbname") or host)


def _parse(record: bytes, file: str) -> Element:
    return _element(record[record.index(b"<page>") :] + Export.separator, file)


def _element(xml: bytes, file: str) -> Element:
    try:
        return fromstring(xml.decode())
    except UnicodeError:
        cause = "is not UTF-8 text"
    except ParseError as error:
        cause = f"is not well-formed XML ({ErrorString(error.code)})"
    title = re.search(rb"<title>([^<]*)</", xml)
    place = f"the page {quoted(title[1].decode(errors='replace'))}" if title else "a part of it"
    raise InputError(f"{file} is cut off or damaged: {place} {cause}. Copy or download it again.")


def _wikitext(page: Element) -> str:
    """Of the newest revision."""
    revisions = sorted(page.findall("revision"), key=lambda each: each.findtext("timestamp", ""))
    if revisions and revisions[-1].findtext("model", "wikitext") == "wikitext":
        return revisions[-1].findtext("text", "")
    return ""
