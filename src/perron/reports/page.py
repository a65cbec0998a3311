"""One self-contained HTML page from a template that extends base.html."""

from collections.abc import Callable
from numbers import Number
from typing import Any

import jinja2

from perron.model import text
from perron.model.files import StrPath, replacing


def _measured(show: Callable[[Any], str]) -> Callable[[Any], str]:
    return lambda value: "not measured" if value is None else show(value)


def _number_columns(rows: list[dict[str, Any]]) -> set[str]:
    return {name for row in rows for name, value in row.items() if isinstance(value, Number)}


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("perron.reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    size=_measured(text.size),
    duration=_measured(text.duration),
    count=_measured("{:,}".format),
    cell=text.page_cell,
    number_columns=_number_columns,
)
_TEMPLATES.tests["long_text"] = lambda v: isinstance(v, str) and (len(v) > 80 or "\n" in v)


def render(template: str, /, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)


def write_page(template: str, path: StrPath, /, **values: Any) -> None:
    page = render(template, **values)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="backslashreplace")
