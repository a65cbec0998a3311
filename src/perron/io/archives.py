"""Zip files: an archive of one table, or a workbook."""

import lzma
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from perron.io.sources import Copies, LocalFile, check_expansion, damaged, is_data_name
from perron.model.errors import InputError
from perron.model.text import counted, listed

_NOTES = ("readme", "license", "licence", "copying", "citation")


@contextmanager
def opened(file: LocalFile) -> Iterator[zipfile.ZipFile]:
    """An entry yields no more than its declared size, so the limit can be checked at once."""
    try:
        with zipfile.ZipFile(file.path) as archive:
            entries = archive.infolist()
            check_expansion(file.name, sum(e.file_size for e in entries), file.path.stat().st_size)
            if any(entry.flag_bits & 1 for entry in entries):
                raise InputError(f"{file.name} has a password. Unpack it first.")
            yield archive
    except NotImplementedError as error:
        raise InputError(f"Cannot unpack {file.name} ({error}). Unpack it first.") from error
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, UnicodeError) as error:
        raise damaged(file.name, error) from error


def is_workbook(file: LocalFile) -> bool:
    with opened(file) as archive:
        names = archive.namelist()
    if "xl/workbook.xml" not in names and {"[Content_Types].xml", "mimetype"} & set(names):
        raise InputError(f"{file.name} is no .xlsx workbook. Save its table as .xlsx or CSV.")
    return "xl/workbook.xml" in names


def only_table(file: LocalFile, copies: Copies) -> LocalFile:
    """A copy of the one file in an archive, not counting hidden files and a readme or licence."""
    with opened(file) as archive:
        entries = [
            entry
            for entry in archive.infolist()
            if not entry.is_dir() and all(map(is_data_name, PurePosixPath(entry.filename).parts))
        ]
        tables = [e for e in entries if PurePosixPath(e.filename).stem.lower() not in _NOTES]
        if len(tables) != 1:
            names = f": {listed([entry.filename for entry in tables], 4)}" * bool(tables)
            raise InputError(
                f"{file.name} holds {counted(len(tables), 'file')}{names}. "
                "Unpack it, and give the ones to read."
            )
        copy = copies.new(f"{file.name}/{tables[0].filename}")
        with archive.open(tables[0]) as packed, copy.path.open("wb") as target:
            shutil.copyfileobj(packed, target)
    return copy
