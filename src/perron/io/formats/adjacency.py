"""Adjacency lists: a vertex and then its neighbours, one vertex a line."""

import re
from dataclasses import dataclass

import pyarrow.compute as pc

from perron.io.batch import Batch, Tally
from perron.io.options import WHITESPACE, ReadOptions, Wanted
from perron.io.text.cells import is_comment, split_cells, split_lines
from perron.io.text.neighbours import LIKE_AN_ID, neighbours
from perron.io.text.sample import Layout, Sample
from perron.io.text.values import matches
from perron.model.errors import InputError

_PUNCTUATION = r"[,;:|\[\]]"
_NUMBERS = r"\s*-?\d++\s*+:?[-\d\s,;|\[\]]*"  # any later colon is part of an id
_KEY_AND_COLON = r'^( *"(?:[^"]|"")*"|[^\t]+?):(?:\s|$)'  # the colon of http://a ends no key
_KEY_AND_LIST = r"^([^\t\[][^\t]*?)(?::|\t)\s*\[(.*)\],?\s*$"  # after [a], [b] is an id too
_AS_PRINTED = r"^([^\t,\[]+) \[([^\[\]]*)\]\s*$"  # by print(key, values)
_AS_PYTHON_QUOTES = r"(^|,)\s*'([^']*)'"

Rewrites = tuple[tuple[str, str], ...]  # patterns and their replacements


@dataclass(frozen=True)
class AdjacencyParser:
    delimiter: str
    comment_marks: str
    doubt_comments: bool
    rewrites: Rewrites  # to make the lines plain

    def parse(self, chunk: bytes | memoryview, more: bool = False) -> Batch:
        tally = Tally()
        lines = split_lines(chunk, tally)
        comment = is_comment(lines, self.comment_marks)
        hidden = comment & self.doubt_comments
        if hidden.any():
            hidden &= matches(lines, LIKE_AN_ID)
        for rewrite in self.rewrites:
            lines = pc.replace_substring_regex(lines, *rewrite)
        return neighbours(split_cells(lines, self.delimiter), comment, hidden, tally)[0]


def settle(sample: Sample, wanted: Wanted, options: ReadOptions, earlier: Layout | None) -> Layout:
    if any(role.given is not None for role in wanted.roles):
        raise InputError(
            f"{sample.name} is read as an adjacency list, which has no columns. "
            "Leave out --src, --dst and --weight."
        )
    content = sample.content[1:] if options.header else sample.content
    lines = [sample.lines[index] for index in content]
    delimiter, rewrites = (options.separator, ()) if options.separator else _shape(lines, sample)
    end = content[0] if content else len(sample.lines)
    header = range(sample.content[0], sample.content[0] + 1) if options.header else range(0)
    parser = AdjacencyParser(delimiter, options.comment_marks, options.comment is None, rewrites)
    return Layout(parser, sample.tally_above(end, header), {"src": None, "dst": None})


def _shape(lines: list[str], sample: Sample) -> tuple[str, Rewrites]:
    """The delimiter, and how to drop the punctuation of forms such as '1: [2, 3]' and 'a: b c'."""
    if all(re.fullmatch(_NUMBERS, line) for line in lines):
        punctuated = any(re.search(_PUNCTUATION, line) for line in lines)
        return WHITESPACE, ((_PUNCTUATION, " "),) if punctuated else ()
    bare = [re.sub(r'"(?:[^"]|"")*"', "x", line) for line in lines]
    for form in (_KEY_AND_LIST, _AS_PRINTED):
        if lists := _entries(form, bare):
            delimiter = _list_delimiter(lists, sample)
            return delimiter, ((form, f"\\1{delimiter}\\2"), (_AS_PYTHON_QUOTES, r'\1"\2"'))
    text = "\n".join(bare)
    delimiter = next((mark for mark in "\t,;|" if mark in text), WHITESPACE)
    if keys := _entries(_KEY_AND_COLON, bare):
        if delimiter == WHITESPACE and _have_spaces(keys, 1):
            delimiter = ","  # spaces belong to the ids, and no list so far has two
        return delimiter, ((_KEY_AND_COLON, f"\\1{delimiter}"),)
    pairs = [line.split("\t") for line in bare if "\t" in line]
    if pairs and all(len(pair) == 2 for pair in pairs):
        names = {line.partition("\t")[0] for line in bare}
        for mark in ", ":  # Hadoop's form: a key, a tab, and then the list
            if any(mark in rest and names & set(rest.split(mark)) for _, rest in pairs):
                if any(mark in name for name in names):
                    raise _unclear(sample)
                return mark, (("\t", mark),)
    return delimiter, ()


def _entries(form: str, lines: list[str]) -> list[re.Match[str]]:
    """The lines of a form, if every other line is a vertex alone."""
    matches = [re.match(form, line) for line in lines]
    entries = [match for match in matches if match]
    marks = r"[\t,;|]" if _have_spaces(entries, 1) else r"[\s,;|]"
    others = (line.strip() for line, match in zip(lines, matches, strict=True) if not match)
    return [] if any(re.search(marks, line) for line in others) else entries


def _have_spaces(entries: list[re.Match[str]], part: int) -> bool:
    return any(" " in entry[part].strip() for entry in entries)


def _list_delimiter(lists: list[re.Match[str]], sample: Sample) -> str:
    """Commas, unless the lists show another mark and neither a comma nor Python's quotes."""
    items = "\n".join(entry[2] for entry in lists)
    delimiter = next((mark for mark in ",;|" if mark in items), None)
    if re.search(_AS_PYTHON_QUOTES, items, re.MULTILINE):
        delimiter = ","
    elif delimiter is None:
        delimiter = WHITESPACE if _have_spaces(lists, 2) and not _have_spaces(lists, 1) else ","
    if any(delimiter in entry[1].strip() for entry in lists):
        raise _unclear(sample)
    return delimiter


def _unclear(sample: Sample) -> InputError:
    return InputError(f"Cannot tell how {sample.name} separates ids. Give --delimiter.")
