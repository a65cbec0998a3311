"""Brute-force readers of dumps, which share no code and no parser with the builder."""

import re
from collections import Counter
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit
from xml.dom import minidom
from xml.sax.saxutils import escape, quoteattr

import pyarrow.parquet as pq


def stored(folder):
    """{id: exists} and {(src, dst): count} of a graph folder."""
    vertices = pq.read_table(folder / "vertices.parquet").to_pylist()
    edges = pq.read_table(folder / "edges.parquet").to_pylist()
    exists = {row["id"]: row["exists"] for row in vertices}
    counts = {(row["src"], row["dst"]): row["count"] for row in edges}
    assert (len(exists), len(counts)) == (len(vertices), len(edges))
    return exists, counts


def graph_of(pages, links):
    counts = Counter((src, dst) for src, dst in links if src != dst)
    return {name: name in pages for name in pages | {dst for _, dst in counts}}, dict(counts)


class BodyLinks(HTMLParser):
    def __init__(self):
        super().__init__()
        self.depth, self.hrefs = 0, []

    def handle_starttag(self, tag, attributes):
        if tag == "div" and (self.depth or ("id", "bodyContent") in attributes):
            self.depth += 1
        if tag == "a" and self.depth:
            self.hrefs += [value for name, value in attributes if name == "href"]

    def handle_endtag(self, tag):
        self.depth -= bool(tag == "div" and self.depth)


def read_html(text):
    pages, links = set(), []
    for line in text.splitlines():
        name, html = line.split(":", 1)
        if "~" in name:
            continue
        pages.add(name)
        parser = BodyLinks()
        parser.feed(html)
        for url in map(urlsplit, parser.hrefs):
            target = unquote(url.path.split("/")[-1])
            if not url.netloc and target.endswith(".html") and "~" not in target:
                links.append((name, target.removesuffix(".html")))
    return graph_of(pages, links)


def read_xml(text, foreign):
    """`foreign` lists the lower-case prefixes in this dump that are not part of a title."""

    def inside(node, tag):
        return "".join(part.data for part in node.getElementsByTagName(tag)[0].childNodes)

    def title(link):
        name = " ".join(link.split("#")[0].replace("_", " ").split()).lstrip(":")
        is_foreign = ":" in name and name.split(":")[0].lower() in foreign
        if is_foreign or not name:
            return None
        return name if name[0] == "ß" else name[0].upper() + name[1:]

    texts, redirects = {}, {}
    for page in minidom.parseString(text).getElementsByTagName("page"):
        if inside(page, "ns") != "0":
            continue
        if marks := page.getElementsByTagName("redirect"):
            redirects[inside(page, "title")] = title(marks[0].getAttribute("title"))
        else:
            texts[inside(page, "title")] = inside(page, "text")
    links = []
    for name, wikitext in texts.items():
        shown = re.sub(r"(?s)<!--.*?-->", "", wikitext)
        shown = re.sub(r"(?s)<(nowiki|math|pre)>.*?</\1>", "<>", shown)
        for link in re.findall(r"\[\[([^][|{}<>\n]+)(?:\|(?:(?!\[\[).)+?)?\]\]", shown, re.S):
            target, seen = title(link), set()
            while target in redirects and target not in seen:
                seen.add(target)
                target = redirects[target]
            if target and target not in seen:
                links.append((name, target))
    return graph_of(set(texts), links)


def html_page(name, *hrefs, body=""):
    anchors = "".join(f'<a href="{href}">x</a>' for href in hrefs)
    return f'{name}:<html><body><div id="bodyContent">{body}{anchors}</div></body></html>\n'


def xml_page(title, text="", redirect=None, ns=0):
    mark = f"<redirect title={quoteattr(redirect)} />" if redirect else ""
    revision = f"<revision><text>{escape(text)}</text></revision>"
    return f"<page><title>{escape(title)}</title><ns>{ns}</ns>{mark}{revision}</page>\n"


def export(*pages, host="en.wikipedia.org", case="first-letter", spaces=("Portal",)):
    names = "".join(f'<namespace key="{100 + i}">{n}</namespace>' for i, n in enumerate(spaces))
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{host[:2]}">\n'
        f"<siteinfo><base>https://{host}/wiki/X</base><case>{case}</case>"
        f"<namespaces>{names}</namespaces></siteinfo>\n{''.join(pages)}</mediawiki>\n"
    )
