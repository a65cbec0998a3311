"""Graph formats that Perron knows and does not read, each with a way to convert it."""

import re

from perron.model.errors import InputError, warn

_GEPHI = "which Perron does not read. Open it in Gephi, and export it as GraphML or GEXF"
_TRIPLES = (
    "drop the lines with literals (grep -v '\"'), and give --delimiter space --src 1 --dst 3 "
    "for edges from subject to object"
)
RDF = f"RDF, which Perron does not read. Convert it to N-Triples (rdfpipe -o nt), {_TRIPLES}"
_COMMENTS = r"(?:\s++|(?:#|//)[^\n]*+|/\*(?s:.*?)\*/)*+"
_TERM = r"(?:<[^<>\s:]*+:[^<>\s]*+>|_:\S++)"

_BY_CONTENT = {
    rf'(?i){_COMMENTS}(?:strict\s+)?(?:di)?graph(?:\s+[\w.]+|\s*"[^"]*")?\s*\{{': (
        "Graphviz's DOT, which Perron does not read. Convert it with 'gv2gml -o OUT.gml IN.dot'"
    ),
    r"(?i)\s*nodedef\s*>": f"GDF, {_GEPHI}",
    r"(?i)\s*dl[\s,]+(?:n[rcm]?\s*=\s*\d|n \d+\s+(?:format|labels|data)|format\s*=)": (
        f"UCINET's DL, {_GEPHI}"
    ),
    rf"{_COMMENTS}(?:@(?:prefix|base)|(?i:prefix|base))\s+(?:[\w-]*:\s*)?<": RDF,
    rf'{_COMMENTS}{_TERM}[ \t]+{_TERM}[ \t]+(?:{_TERM}[ \t]*[.<]|")': (
        f"RDF's N-Triples, whose second column is no vertex. To read it as a table, {_TRIPLES}"
    ),
    r'\s*\{\s*"@context"\s*:(?s:.*)"@graph"': RDF,
}
_TGF = "TGF, which Perron does not read. Open it in yEd, and save it as GraphML"
_UCINET = "UCINET's own format, which Perron does not read. Export it from UCINET as Pajek"


def refuse_unread(name: str, suffix: str, head: str, only_warn: bool) -> None:
    """With `only_warn`, the reader has been told to skip what is no edge, and may well be right."""
    found = next((what for mark, what in _BY_CONTENT.items() if re.match(mark, head)), None)
    if suffix == ".tgf" and not head.lstrip().startswith("#"):  # which would be all edges
        found = _TGF
    if suffix in (".##h", ".##d"):
        found = _UCINET
    if found and not only_warn:
        raise InputError(f"{name} is {found}.")
    if found:
        warn(f"{name} was read as an edge list, but is {found}.")
