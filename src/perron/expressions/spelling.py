"""Every difference between the engines: each operation, as DuckDB and as Spark must be told it.

The meaning is Spark's, except that whatever has no answer (an overflow, a division by zero, a bad
cast, an index out of range) is NULL. No form depends on spark.sql.ansi.enabled.

{0}, {1}, ... are operands, already of the right type. {e} and {i} are fresh lambda variables.
"""

_SMALLEST = "(-9223372036854775807 - 1)"
_SPACE = "' '"
_EPOCH = "TIMESTAMP_NTZ '1970-01-01 00:00:00'"


def _both(form: str) -> tuple[str, str]:
    return form, form


def _checked(operator: str, on_spark: str) -> tuple[str, str]:
    return f"TRY_CAST(CAST({{0}} AS HUGEINT) {operator} {{1}} AS BIGINT)", on_spark


def _microseconds(span: str) -> str:
    return f"CAST(CAST(CAST({span} AS INTERVAL SECOND) AS DECIMAL(20, 6)) * 1000000 AS BIGINT)"


# DuckDB reads its indexes from 1, and these are bounded because it refuses huge ones.
_START = "(CASE WHEN {1} > 0 THEN {1} - 1 WHEN {1} < 0 THEN LENGTH({0}) + {1} ELSE 0 END)"
_SUBSTRING = (
    "(CASE WHEN {1} IS NOT NULL AND {2} IS NOT NULL THEN SUBSTRING({0}, "
    f"CAST(GREATEST({_START}, 0) + 1 AS INT), "
    f"CAST(GREATEST({{2}} + LEAST({_START}, 0), 0) AS INT)) END)"
)
_FIRST_SEEN = "LIST_POSITION({0}, {e}) = {i}"

FORMS: dict[str, tuple[str, str]] = {
    # Numbers
    "integer": ("CAST({0} AS BIGINT)", "({0}L)"),
    "integer +": _checked("+", "TRY_ADD({0}, {1})"),
    "integer -": _checked("-", "TRY_SUBTRACT({0}, {1})"),
    "integer *": _checked("*", "TRY_MULTIPLY({0}, {1})"),
    "integer %": (
        "CAST(CAST({0} AS HUGEINT) % NULLIF({1}, 0) AS BIGINT)",
        "({0} % NULLIF({1}, 0))",
    ),
    "integer negative": _both(f"(- NULLIF({{0}}, {_SMALLEST}))"),
    "integer abs": _both(f"ABS(NULLIF({{0}}, {_SMALLEST}))"),
    "div": (
        "TRY_CAST(CAST({0} AS HUGEINT) // NULLIF({1}, 0) AS BIGINT)",
        "IF({1} = -1, TRY_SUBTRACT(0L, {0}), {0} DIV NULLIF({1}, 0))",
    ),
    "+": _both("({0} + {1})"),
    "-": _both("({0} - {1})"),
    "*": _both("({0} * {1})"),
    "/": ("({0} / NULLIF({1}, 0))", "TRY_DIVIDE({0}, {1})"),
    "%": _both("({0} % NULLIF({1}, 0))"),
    "negative": _both("(- {0})"),
    "abs": _both("ABS({0})"),
    "sqrt": ("(CASE WHEN {0} < 0 THEN CAST('NaN' AS DOUBLE) ELSE SQRT({0}) END)", "SQRT({0})"),
    "exp": _both("EXP({0})"),
    "ln": ("LN(CASE WHEN {0} > 0 THEN {0} END)", "LN({0})"),
    "log2": ("LOG2(CASE WHEN {0} > 0 THEN {0} END)", "LOG2({0})"),
    "log10": ("LOG10(CASE WHEN {0} > 0 THEN {0} END)", "LOG10({0})"),
    "power": (  # C says that 1 to the power of NaN or infinity is 1, and Java that it is NaN
        "(CASE WHEN ABS({0}) = 1 AND NOT ISFINITE({1}) THEN CAST('NaN' AS DOUBLE) "
        "ELSE POWER({0}, {1}) END)",
        "POWER({0}, {1})",
    ),
    "isnan": ("COALESCE(ISNAN({0}), FALSE)", "ISNAN({0})"),
    "floor": (
        "TRY_CAST(FLOOR({0}) AS BIGINT)",
        "IF({0} >= -9223372036854775808D AND {0} < 9223372036854775808D, FLOOR({0}), NULL)",
    ),
    "ceil": (
        "TRY_CAST(CEIL({0}) AS BIGINT)",
        "IF({0} >= -9223372036854775808D AND {0} < 9223372036854775808D, CEIL({0}), NULL)",
    ),
    "truncate": (
        "TRY_CAST(TRUNC({0}) AS BIGINT)",
        "IF({0} < 9223372036854775808D, TRY_CAST({0} AS BIGINT), NULL)",
    ),
    "round": _both(
        "(CASE WHEN ABS({0} * {1}) < 4503599627370496 THEN ROUND({0} * {1}) / {1} ELSE {0} END)"
    ),
    # Text
    "length": ("LENGTH({0})", "CAST(LENGTH({0}) AS BIGINT)"),
    "lower": _both("LOWER(TRANSLATE({0}, '\u0130\u03a3', 'i\u03c3'))"),  # Java treats İ, Σ apart
    "upper": (  # {1} holds the letters that become several, such as ß, and {2} what they become
        "UPPER(CASE WHEN TRANSLATE({0}, {1}, '') = {0} THEN {0} ELSE ARRAY_TO_STRING("
        "LIST_TRANSFORM(STRING_SPLIT({0}, ''), lambda {e}: "
        "COALESCE(STRING_SPLIT({2}, ' ')[INSTR({1}, {e})], {e})), '') END)",
        "UPPER({0})",
    ),
    "trim": (f"TRIM({{0}}, {_SPACE})", "TRIM({0})"),
    "ltrim": (f"LTRIM({{0}}, {_SPACE})", "LTRIM({0})"),
    "rtrim": (f"RTRIM({{0}}, {_SPACE})", "RTRIM({0})"),
    "substring": _both(_SUBSTRING),
    "contains": _both("CONTAINS({0}, {1})"),
    "startswith": ("STARTS_WITH({0}, {1})", "STARTSWITH({0}, {1})"),
    "endswith": ("ENDS_WITH({0}, {1})", "ENDSWITH({0}, {1})"),
    "replace": _both("REPLACE({0}, {1}, {2})"),
    "instr": ("INSTR({0}, {1})", "CAST(INSTR({0}, {1}) AS BIGINT)"),
    "split": ("STRING_SPLIT({0}, {1})", "SPLIT({0}, {1})"),
    "before the time": _both("SPLIT_PART(REPLACE({0}, 'T', ' '), ' ', 1)"),
    "like": ("({0} LIKE {1} ESCAPE '\\')", "({0} LIKE {1})"),
    "matches": (
        "REGEXP_FULL_MATCH({0}, {1})",
        "({0} RLIKE CONCAT('^(?:', {1}, ')', CHR(92), 'z'))",
    ),
    "extract": _both("REGEXP_EXTRACT({0}, {1}, {2})"),
    # Times. Spark's own functions would pass a local time through the session's zone.
    "ISO time": ("TRY_CAST({0} AS TIMESTAMP)", "TRY_CAST({0} AS TIMESTAMP_NTZ)"),
    "timestamp": ("MAKE_TIMESTAMP({0})", f"({_EPOCH} + INTERVAL '0.000001' SECOND * {{0}})"),
    "moment": ("MAKE_TIMESTAMPTZ({0})", "TIMESTAMP_MICROS({0})"),
    "microseconds of a date": ("EPOCH_US({0})", "(UNIX_DATE({0}) * 86400000000L)"),
    "microseconds of a timestamp": ("EPOCH_US({0})", _microseconds(f"{{0}} - {_EPOCH}")),
    "microseconds of a moment": ("EPOCH_US({0})", "UNIX_MICROS({0})"),
    "microseconds of an interval": ("EPOCH_US({0})", _microseconds("{0}")),
    "floor division": (
        "(({0} - ({0} % {1} + {1}) % {1}) // {1})",
        "(({0} - PMOD({0}, {1})) DIV {1})",
    ),
    **{part: _both(f"CAST({part.upper()}({{0}}) AS BIGINT)") for part in ("year", "month", "day")},
    "dayofweek": ("(DAYOFWEEK({0}) + 1)", "CAST(DAYOFWEEK({0}) AS BIGINT)"),
    # Structs
    "struct": ("STRUCT_PACK({0})", "NAMED_STRUCT({0})"),
    "member": ("{0} := {2}", "{1}, {2}"),  # its name as an identifier and as text, and its value
    "field": _both("({0}).{1}"),
    # Arrays
    "array": ("LIST_VALUE({0})", "ARRAY({0})"),
    "size": ("LEN({0})", "CAST(ARRAY_SIZE({0}) AS BIGINT)"),
    "element": ("LIST_EXTRACT({0}, {1})", "TRY_ELEMENT_AT({0}, CAST(NULLIF({1}, 0) AS INT))"),
    "slice": (  # from a place within the array, counted from 1
        "LIST_SLICE({0}, {1}, {1} + {2} - 1)",
        "SLICE({0}, CAST({1} AS INT), CAST(IF({2} > SIZE({0}), SIZE({0}), {2}) AS INT))",
    ),
    "concat": (
        "(CASE WHEN {0} IS NOT NULL AND {1} IS NOT NULL THEN LIST_CONCAT({0}, {1}) END)",
        "CONCAT({0}, {1})",
    ),
    "reverse": ("LIST_SLICE({0}, -1, 1, -1)", "REVERSE({0})"),
    "flatten": (
        "(CASE WHEN LIST_COUNT({0}) = LEN({0}) THEN FLATTEN({0}) END)",
        "FLATTEN({0})",
    ),
    "distinct": (f"LIST_FILTER({{0}}, lambda {{e}}, {{i}}: {_FIRST_SEEN})", "ARRAY_DISTINCT({0})"),
    "except": (
        "(CASE WHEN {1} IS NOT NULL THEN LIST_FILTER({0}, "
        f"lambda {{e}}, {{i}}: {_FIRST_SEEN} AND LIST_POSITION({{1}}, {{e}}) IS NULL) END)",
        "ARRAY_EXCEPT({0}, {1})",
    ),
    "intersect": (
        "(CASE WHEN {1} IS NOT NULL THEN LIST_FILTER({0}, "
        f"lambda {{e}}, {{i}}: {_FIRST_SEEN} AND LIST_POSITION({{1}}, {{e}}) > 0) END)",
        "ARRAY_INTERSECT({0}, {1})",
    ),
    "has": (
        "(CASE WHEN LIST_CONTAINS({0}, {1}) THEN TRUE "
        "WHEN {1} IS NOT NULL AND LIST_COUNT({0}) = LEN({0}) THEN FALSE END)",
        "ARRAY_CONTAINS({0}, {1})",
    ),
    "position": (
        "(CASE WHEN {0} IS NOT NULL AND {1} IS NOT NULL "
        "THEN CAST(COALESCE(LIST_POSITION({0}, {1}), 0) AS BIGINT) END)",
        "ARRAY_POSITION({0}, {1})",
    ),
    "join": (
        "(CASE WHEN {0} IS NOT NULL AND {1} IS NOT NULL THEN COALESCE(LIST_REDUCE("
        "LIST_RESIZE(LIST_FILTER({0}, lambda {e}: {e} IS NOT NULL), GREATEST(LIST_COUNT({0}), 1)), "
        "lambda {e}, {i}: {e} || {1} || {i}), '') END)",
        "ARRAY_JOIN({0}, {1})",
    ),
    "sort": ("LIST_SORT({0}, 'ASC', 'NULLS FIRST')", "SORT_ARRAY({0})"),
    "transform": ("LIST_TRANSFORM({0}, lambda {1}: {2})", "TRANSFORM({0}, {1} -> {2})"),
    "filter": ("LIST_FILTER({0}, lambda {1}: {2})", "FILTER({0}, {1} -> {2})"),
    "two variables": ("{0}, {1}", "({0}, {1})"),
    "lambda index": ("({0} - 1)", "CAST({0} AS BIGINT)"),
    # Aggregates
    "integer sum": (
        "TRY_CAST(SUM({0}) AS BIGINT)",
        "TRY_CAST(SUM(CAST({0} AS DECIMAL(19, 0))) AS BIGINT)",
    ),
    "collect": (
        "COALESCE(LIST({0}) FILTER (WHERE {0} IS NOT NULL), [])",
        "COLLECT_LIST({0})",
    ),
    "collect distinct": (
        "COALESCE(LIST(DISTINCT {0}) FILTER (WHERE {0} IS NOT NULL), [])",
        "ARRAY_DISTINCT(COLLECT_LIST({0}))",  # COLLECT_SET keeps every NaN
    ),
    # Of a value {0} and a key {1}; {2} and {3} are the same two, as `Writer.ordered` gives them.
    "min_by": (
        "ARG_MIN_NULL({0}, STRUCT_PACK(k := {3}, known := {0} IS NOT NULL, v := {2})) "
        "FILTER (WHERE {1} IS NOT NULL)",
        "MIN(IF({1} IS NULL, NULL, NAMED_STRUCT('k', {1}, 'v', {0}))).v",
    ),
    "max_by": (
        "FIRST({0} ORDER BY {3} DESC, {2} ASC NULLS FIRST) FILTER (WHERE {1} IS NOT NULL)",
        "GET(ARRAY_SORT(COLLECT_LIST(IF({1} IS NULL, NULL, NAMED_STRUCT('k', {1}, 'v', {0}))), "
        "({e}, {i}) -> CASE WHEN {e}.k > {i}.k THEN -1 WHEN {e}.k < {i}.k THEN 1 "
        "WHEN {e} < {i} THEN -1 WHEN {e} > {i} THEN 1 ELSE 0 END), 0).v",
    ),
}
