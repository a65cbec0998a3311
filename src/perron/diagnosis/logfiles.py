"""The lines of an event log: one file, a rolling folder, or the zip that a History Server gives."""

import codecs
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from perron.diagnosis.compression import DamagedError, decompress
from perron.model.errors import InputError
from perron.model.text import listed, size

DAMAGED = "is damaged, and was read as far as the damage"
LONGEST_EVENT = 200_000_000
_PART = re.compile(r"events_(\d+)_")

Entry = Path | zipfile.Path


def not_a_log(name: object) -> InputError:
    return InputError(
        f"{name} is not a Spark event log: it does not start with a JSON event. Give the file or "
        "folder that Spark wrote under spark.eventLog.dir (with spark.eventLog.enabled=true)."
    )


def log_lines(path: Path, gaps: list[str]) -> Iterator[bytes]:
    """Yield every line in order, and add to `gaps` whatever is found to be missing."""
    try:
        if path.is_file() and (path.suffix.lower() == ".zip" or zipfile.is_zipfile(path)):
            with zipfile.ZipFile(path) as archive:
                for part in _parts(zipfile.Path(archive), gaps):
                    yield from _lines(part, gaps)
        else:
            for part in _parts(path, gaps):
                yield from _lines(part, gaps)
    except (zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        raise InputError(f"{path} is not a whole zip file. Download it again.") from error
    except OSError as error:
        raise InputError(
            f"Cannot read {error.filename or path}: {error.strerror or error}. Check the path."
        ) from error


def _parts(entry: Entry, gaps: list[str]) -> list[Entry]:
    if not entry.is_dir():
        return [entry]
    children: list[Entry] = [
        child for child in entry.iterdir() if not child.name.startswith((".", "__MACOSX"))
    ]
    numbered: dict[int, Entry] = {}
    # A compacted file sorts after its original, and stands for it and for all before it.
    for child in sorted(children, key=lambda child: child.name):
        if part := _PART.match(child.name):
            if int(part[1]) in numbered and not child.name.endswith(".compact"):
                twins = listed([numbered[int(part[1])].name, child.name])
                raise InputError(f"{entry} holds part {part[1]} twice: {twins}. Move one away.")
            numbered[int(part[1])] = child
    if numbered:
        return _in_order(numbered, gaps)
    if len(children) == 1:
        return _parts(children[0], gaps)
    if not children:
        raise InputError(f"{entry} is empty. Give the file or folder of one event log.")
    raise InputError(
        f"{entry} is not the event log of one application. Give one of its entries: "
        f"{listed(sorted(child.name for child in children), limit=5)}."
    )


def _in_order(parts: dict[int, Entry], gaps: list[str]) -> list[Entry]:
    compacted = [number for number, part in parts.items() if part.name.endswith(".compact")]
    if compacted:
        gaps.append("The log was compacted, which drops finished jobs.")
    first = max(compacted, default=1)
    numbers = sorted(number for number in parts if number >= first)
    if numbers and (missing := numbers[-1] - first + 1 - len(numbers)):
        gaps.append(f"The rolling log lacks {missing} of its first {numbers[-1]} files.")
    return [parts[number] for number in numbers]


def _lines(part: Entry, gaps: list[str]) -> Iterator[bytes]:
    pending = bytearray()
    opening = True
    with part.open("rb") as file:
        try:
            for chunk in decompress(cast(io.BufferedReader, file), str(part)):
                if opening and chunk:
                    opening = False
                    chunk = chunk.removeprefix(codecs.BOM_UTF8).lstrip()
                    if chunk and not chunk.startswith(b"{"):
                        raise not_a_log(part)
                # BytesIO finds line ends with memchr, several times faster than split().
                for line in io.BytesIO(chunk):
                    if not line.endswith(b"\n"):
                        pending += line
                    elif pending:
                        pending += line
                        line = bytes(pending)
                        pending.clear()
                        yield line
                    else:
                        yield line
                if len(pending) > LONGEST_EVENT:
                    raise InputError(
                        f"{part} has a line of over {size(LONGEST_EVENT)}, the most that Perron "
                        "reads. Set spark.sql.maxPlanStringLength=1m to keep plans short."
                    )
        except EOFError:
            gaps.append(f"{part.name} is cut off.")
        except DamagedError:
            gaps.append(f"{part.name} {DAMAGED}.")
    if pending:
        yield bytes(pending)
