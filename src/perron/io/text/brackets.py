"""Points written in brackets, one a line: (3, 4), [3, 4], or either as an item of a list."""

import re

import numpy as np
import pyarrow.compute as pc

from perron.io.batch import Tally
from perron.io.text.cells import split_lines
from perron.model.arrays import text_buffers

# A spreadsheet quotes (3, 4). A quoted [3, 4] is left alone: it is how pandas saves a list.
_BRACKETED = (
    r'^\s*(?:"\(([^()]*)\)"|\(([^()]*)\),?|\[([^\[\]]*)\],?|'
    "\uff08([^\uff08\uff09]*)\uff09,?"
    r")\s*$"
)
_INSIDE = r"\1\2\3\4"
_POINT = re.compile(r"[-+\d.eE]+(?:[\s,;]+[-+\d.eE]+)+")
_AMOUNT = re.compile(r"[1-9]\d{0,2}(?:(?:,\d{3})+(?:\.\d\d)?|(?:\.\d{3})+,\d\d)")


def bare_line(line: str) -> str:
    return re.sub(_BRACKETED, _INSIDE, line)


def are_points(lines: list[str], expected: bool) -> bool:
    """Where points are `expected`, one will do. In accounts, (3) and (1,200.50) are losses."""
    insides = [bare.strip() for line in lines if (bare := bare_line(line)) != line]
    points = list(filter(_POINT.fullmatch, insides))
    if expected:
        return bool(points)
    are_losses = all(map(_AMOUNT.fullmatch, points)) and len(insides) < len(lines)
    return len(points) > len(lines) / 3 and not are_losses


def bare_lines(text: bytes) -> bytes:
    """A line keeps brackets that are not a pair around it, and so becomes a bad row."""
    unix = text.replace(b"\r\n", b"\n") if b"\r" in text else text
    if unix.endswith(b")\n"):
        data = np.frombuffer(unix, np.uint8)
        ends = np.flatnonzero(data == ord("\n"))
        paired = (data[ends - 1] == ord(")")).all() and (data[ends[:-1] + 1] == ord("(")).all()
        bare = unix.translate(None, b"()")
        if paired and unix[:1] == b"(" and len(unix) - len(bare) == 2 * len(ends):
            return bare
    tally = Tally()
    lines = pc.replace_substring_regex(split_lines(text, tally), _BRACKETED, _INSIDE)
    if tally.fatal or not len(lines):
        return text
    offsets, data = text_buffers(pc.binary_join_element_wise(lines, "", "\n"))
    return bytes(data[: offsets[-1]])
