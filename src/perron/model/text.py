"""Numbers and users' text, as messages and tables show them."""

from collections.abc import Iterable


def printable(text: str) -> str:
    """Spell out control codes, so that a terminal shows them and does not obey them."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def quoted(value: object, limit: int = 60) -> str:
    text = printable(str(value))
    return f"'{text[:limit]}…'" if len(text) > limit else f"'{text}'"


def listed(values: Iterable[object], limit: int = 30) -> str:
    names = [quoted(value) for value in values]
    return ", ".join(names[:limit]) + (", …" if len(names) > limit else "")


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def size(byte_count: float) -> str:
    for unit in ("B", "kB", "MB", "GB", "TB"):
        if abs(byte_count) < 999.5:
            return f"{byte_count:.3g} {unit}"
        byte_count /= 1000
    return f"{byte_count:,.1f} PB"


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.3g} ms"
    return f"{seconds:.3g} s" if seconds < 120 else f"{seconds / 60:,.1f} min"
