"""Numbers as people write them, such as 1,234.5, by the rules with which tables are read."""

from collections.abc import Collection, Mapping

from perron.expressions.types import STRING
from perron.expressions.values import Value, Writer
from perron.model.text import quoted

NOUN, REMEDY = "number", "Write numbers with a decimal point and no thousands separator"
_LEAD, _POWER = r"[+-]?[1-9]\d{0,2}", r"(?:e[+-]?\d+)?"
_SPACES = "\xa0\u202f"

SHAPES = {
    "integer": r"0|-?[1-9]\d{0,14}",
    "long integer": r"-?[1-9]\d+",  # which a float might round
    "name": r"[+-]?0\d+|\+\d+",  # a number would lose the zeros or the sign
    "comma may group": _LEAD + r",\d{3}",
    "point may group": _LEAD + r"\.\d{3}",
    "comma groups": _LEAD + r"(?:(?:,\d{3})+\.\d+|(?:,\d{3}){2,})",
    "point groups": _LEAD + r"(?:\.\d{3})+,\d+",
    "many points": _LEAD + r"(?:\.\d{3}){2,}",  # without other signs, it may be an address
    "spaced": rf"-?[1-9]\d{{0,2}}(?:[{_SPACES}]\d{{3}})+(?:[.,]\d+)?",
    "decimal comma": r"[+-]?(?:\d+,\d*|,\d+)" + _POWER,
    "decimal point": rf"[+-]?(?:(?:\d+\.?\d*|\.\d+){_POWER}|inf|infinity)",
}
GROUPED = {"comma groups", "point groups", "spaced"}
UNCLEAR = {"comma may group", "point may group"}
DECISIVE = ("comma groups", "point groups")
# A decimal comma that cannot mark thousands.
_SURE_COMMA = r"[+-]?(?:\d*,(?:\d\d?|\d{4,})|(?:0|\d{4,})?,\d{3})"
TELLING = (*(SHAPES[shape] for shape in DECISIVE), _SURE_COMMA)
UNSURVEYED = {"comma groups"}  # what is read of text that is no stored column


def doubt(seen: Mapping[str, str]) -> str | None:
    if "comma groups" in seen:
        suspects = ["decimal comma", "point groups"]
    elif "point groups" in seen:
        suspects = []
    else:
        suspects = ["point may group" if "decimal comma" in seen else "comma may group"]
    cell = next((seen[shape] for shape in suspects if shape in seen), None)
    return cell and f"{quoted(cell)}, which could be a decimal or a number of thousands"


def is_whole(seen: Collection[str]) -> bool:
    return set(seen) <= {"integer", "long integer"}


def plain_digits(w: Writer, text: Value, seen: Collection[str]) -> Value:
    """The text with a decimal point and nothing between the thousands, for a cast to read."""
    text = w.form("trim", STRING, text)
    # For each shape: the characters to translate, and what those that stay become.
    changes = {"decimal comma": (",", "."), "spaced": ("," + _SPACES, ".")}
    if "comma groups" in seen:
        changes |= dict.fromkeys(("comma groups", "comma may group"), (",", ""))
    elif "point groups" in seen:
        changes |= dict.fromkeys(("point groups", "point may group", "many points"), (",.", "."))
    if "comma groups" not in seen:
        changes["comma may group"] = (",", ".")
    whens = " ".join(
        f"WHEN {w.matches(Value(f'LOWER({text})', STRING), SHAPES[shape])} "
        f"THEN TRANSLATE({text}, {w.constant(changes[shape][0])}, '{changes[shape][1]}')"
        for shape in SHAPES
        if shape in seen and shape in changes
    )
    return Value(f"(CASE {whens} ELSE {text} END)", STRING) if whens else text
