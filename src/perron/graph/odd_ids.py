"""Text ids that are hardly vertices of their own: missing values, totals, second spellings.

Ids stay exactly as given, so each is only a warning. One search of the vertices finds them all.
"""

import re
import unicodedata
from collections.abc import Iterator

import pyarrow as pa

from perron.graph.base import GraphData
from perron.graph.survey import IDS_FETCHED, Survey
from perron.io import ends
from perron.io.columns import Picks
from perron.io.text.delimiter import is_number
from perron.model.text import counted, quoted

_NULLS = ("\\N", "NULL")
_NULLS_AMONG_NUMBERS = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "None", "<NA>")
# For RE2 and Java alike: a whole number spelt as a float, padding, a stray space or an accent.
_ODD = r"^-?\d+\.0+$|^-?\d[.\d]*[eE]\+\d+$|^[ \t]|[ \t]$|" + "[\xa0\u200b\u202f\u0300-\u036f]"
_LEAST_WORD = 4  # shorter ids are codes, in which case may well matter


def odd_ids(name: str, picks: Picks, graph: GraphData, survey: Survey) -> Iterator[tuple[str, str]]:
    """Each with its warning."""
    if graph.id_type not in (pa.string(), pa.large_string()):
        return
    cells = [cell for at in picks.ids.values() for cell in ends.cells_in(picks.head, at)]
    others = [cell for cell in cells if cell not in _NULLS_AMONG_NUMBERS]
    nulls = _NULLS + _NULLS_AMONG_NUMBERS * (bool(others) and all(map(is_number, others)))
    header = picks.id_names if picks.is_header_doubted else ()
    words = "|".join(map(re.escape, (*nulls, *ends.TOTALS, *header)))
    is_small = graph.vertex_count <= IDS_FETCHED  # and so may have been typed by hand
    found = survey.ids_like("^" if is_small else f"^(?:{words})$|{_ODD}")
    for id, degree in found.items():
        if id in nulls or (id in ends.TOTALS and degree == 1):
            means = "a missing value" if id in nulls else "a row of totals"
            literal = f"r'{id}'" if "\\" in id else f"'{id}'"
            remedy = f'If it marks {means}, give --vertex-where "id <> {literal}".'
            yield id, f"{name} has the id {quoted(id)} in {counted(degree, 'edge')}. {remedy}"
        elif id in header:
            remedy = "If that row is an edge, give --no-header."
            yield id, f"{name} has the id {quoted(id)}, as its header does. {remedy}"
    if twins := _typed_twins(found) if is_small else _written_twins(found, graph):
        remedy = "save both columns as integers" if is_number(twins[1]) else "spell them alike"
        both = f"{name} has the ids {quoted(twins[0])} and {quoted(twins[1])}"
        yield twins[1], f"{both}, which are read as two vertices. If they are one, {remedy}."


def _written_twins(odd: dict[str, int], graph: GraphData) -> tuple[str, str] | None:
    """One missing value makes pandas write 7 as 7.0, and R writes 100000 as 1e+05."""
    pairs = [(usual, id) for id in odd if (usual := _usual_spelling(id)) != id]
    numbers = graph.find([usual for usual, _ in pairs]) if pairs else []
    return next((pair for pair, n in zip(pairs, numbers, strict=True) if n is not None), None)


def _typed_twins(ids: dict[str, int]) -> tuple[str, str] | None:
    """Those, and words that differ only in case, width or a last full stop."""
    seen: dict[str, str] = {}
    for id in ids:
        key = unicodedata.normalize("NFKC", _usual_spelling(id))
        if len(key) >= _LEAST_WORD and not is_number(key):
            key = key.casefold().removesuffix(".")
        if (other := seen.setdefault(key, id)) != id:
            return (id, other) if _usual_spelling(other) != other else (other, id)
    return None


def _usual_spelling(id: str) -> str:
    if id.isascii() and id.isalnum():
        return id
    if re.fullmatch(r"-?\d+\.0+", id):
        return id.partition(".")[0]
    if re.fullmatch(r"-?\d(?:\.\d+)?[eE]\+\d\d?", id):
        return f"{float(id):.0f}" if float(id).is_integer() else id
    spaced = re.sub("[\xa0\u202f]", " ", id).replace("\u200b", "")
    return unicodedata.normalize("NFC", spaced).strip()
