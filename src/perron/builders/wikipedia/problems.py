"""Every kind of data problem that a build counts. The names, in lower case, are the record's."""

from enum import Enum

from perron.model.record import RunRecord
from perron.model.text import counted, quoted

EXAMPLES = 5  # of each kind. They are the smallest, so they do not depend on how files are split.


class Problem(Enum):
    """A value is what is counted, and the rest of a sentence about it."""

    OTHER_LINES = "line", "skipped: not a page"
    NAMESPACE_PAGES = "page", "skipped: in another namespace"
    INVALID_PAGES = "page", "skipped: the name is invalid, or not UTF-8"
    PAGES_WITHOUT_BODY = "page", "kept without links: no bodyContent div, or no wikitext"
    UNFINISHED_PAGES = "page", "kept as far as the line goes: no </html>"
    REPEATED_PAGES = "page", "merged with an earlier copy"
    REDIRECT_LOOPS = "redirect", "ignored: in a loop, or leading into one"
    FOREIGN_REDIRECTS = "redirect", "ignored: leading to no article"
    EXTERNAL_LINKS = "link", "dropped: absolute URL"
    NAMESPACE_LINKS = "link", "dropped: to another namespace"
    INTERWIKI_LINKS = "link", "dropped: to another wiki"
    ANCHOR_LINKS = "link", "dropped: only a #fragment"
    INVALID_LINKS = "link", "dropped: no valid page name"
    DEAD_END_LINKS = "link", "dropped: to an ignored redirect"
    SELF_LINKS = "link", "dropped: to the same page"
    REPEATED_LINKS = "link", "merged into an edge's count"
    MISSING_PAGES = "linked page", "kept with no out-edge: not in the dump"
    UNKNOWN_PREFIXES = "missing page", "kept, though the prefix may name a wiki or a namespace"

    @property
    def key(self) -> str:
        return self.name.lower()


def problem_lines(record: RunRecord) -> list[str]:
    lines = []
    for key, found in record["findings"]["problems"].items():
        unit, fate = Problem[key.upper()].value
        example = quoted(found["examples"][0], 50)
        lines.append(f"{counted(found['count'], unit)} {fate}, such as {example}.")
    return lines
