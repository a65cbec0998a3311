"""Delta, Iceberg and Hudi tables. Their folders keep deleted rows, which only a log tells apart."""

import re
from collections.abc import Callable, Sequence

from perron.model.errors import InputError, warn

Lister = Callable[[str], Sequence[str]]  # a folder's entries

_BELOW_ROOT = re.compile(r"(?:[/\\]data)?(?:[/\\][^/\\=]+=[^/\\]*)*[/\\][^/\\]*$")


def lake_at(folder: str, names: Lister) -> str | None:
    held = names(folder)
    if "_delta_log" in held:
        return "Delta"
    if ".hoodie" in held:
        return "Hudi"
    logs = names(f"{folder}/metadata") if "metadata" in held else ()
    return "Iceberg" if any(".metadata.json" in name for name in logs) else None


def unread(folder: str, lake: str) -> InputError:
    return InputError(
        f"{folder} is an Apache {lake} table, whose folder also holds deleted rows. Give it as "
        f"table:NAME with --engine spark and its catalog, or convert it: "
        f"spark.read.format('{lake.lower()}').load(PATH).write.parquet(NEW)."
    )


def warn_of_parts(files: Sequence[str], names: Lister) -> None:
    """Some of a table's files may be what was meant, so they are read."""
    roots = dict.fromkeys(_BELOW_ROOT.sub("", f"./{file}")[2:] or "." for file in files)
    for root in list(roots)[:100]:
        for folder in (root, f"{root}/data"):
            if lake := lake_at(folder, names):
                remedy = f"Give {folder} itself" if lake == "Delta" else "Use its own tools"
                warn(
                    f"Read files of the {lake} table {folder} as they are, with any rows that were "
                    f"deleted or replaced. {remedy} for its current rows."
                )
                return
