"""Each item of the vocabulary with its value, worked out from Spark's documentation."""

import math
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa

NAN, INF, MAX, MIN = math.nan, math.inf, 2**63 - 1, -(2**63)
INTS = pa.list_(pa.int64())
PAIR = pa.struct({"a": pa.int64(), "b": pa.string()})

ROW = {
    "i": pa.scalar(7, pa.int32()),
    "zero": pa.scalar(0),
    "big": pa.scalar(MAX),
    "small": pa.scalar(MIN),
    "x": pa.scalar(2.5),
    "nan": pa.scalar(NAN),
    "inf": pa.scalar(INF),
    "s": pa.scalar("héllo"),
    "yes": pa.scalar(True),
    "day": pa.scalar(date(2024, 2, 29)),
    "moment": pa.scalar(datetime(2024, 2, 29, 12)),
    "price": pa.scalar(Decimal("12.50")),
    "fine": pa.scalar(Decimal("0.5"), pa.decimal128(38, 30)),
    "a": pa.scalar([3, 1, 3, 2], pa.list_(pa.int32())),
    "holes": pa.scalar([2, None, 1, None], INTS),
    "none": pa.scalar([], INTS),
    "p": pa.scalar({"a": 1, "b": None}, PAIR),
    "ps": pa.scalar([{"a": 1, "b": "x"}, None, {"a": 1, "b": None}], pa.list_(PAIR)),
    "odd name": pa.scalar(1),
    "ni": pa.scalar(None, pa.int64()),
    "nx": pa.scalar(None, pa.float64()),
    "ns": pa.scalar(None, pa.string()),
    "nb": pa.scalar(None, pa.bool_()),
    "na": pa.scalar(None, INTS),
    "np": pa.scalar(None, PAIR),
}
X, BLANK = {"a": 1, "b": "x"}, {"a": 1, "b": None}

# fmt: off
VALUES = {
    # Constants and names
    "1": 1, "-9223372036854775808": MIN, "0.1 + 0.2": 0.1 + 0.2, "1e3+1": 1001.0, ".5": 0.5,
    "2L": 2, "2D": 2.0, "NULL": None, "I": 7, "`odd name`": 1, '"two"': "two",
    r"'it\'s ${x}\n'": "it's ${x}\n", r"r'a\n'": r"a\n", "date '2024-01-02'": date(2024, 1, 2),
    # Arithmetic
    "i + 1": 8, "i - x": 4.5, "i * 1000000000": 7 * 10**9, "i / 2": 3.5, "1 + i % 4 * 2": 7,
    "-i % 4": -3, "mod(x, 2)": 0.5, "pmod(-i, 4)": 1, "-i div 2": -3, "-x": -2.5, "i + ni": None,
    "big + 1": None, "small - 1": None, "big * 2": None, "-small": None, "abs(small)": None,
    "small div -1": None, "small % -1": 0, "i / zero": None, "x / -0.0": None, "i % zero": None,
    "x % zero": None, "i div zero": None, "x * 1e308": INF, "inf - inf": NAN, "price * 2": 25.0,
    "abs(-i)": 7, "abs(-x)": 2.5, "floor(-x)": -3, "ceil(x)": 3, "floor(nan)": None,
    "ceil(1e30)": None, "floor(big)": MAX, "round(x)": 3.0, "round(-x)": -3.0, "round(i)": 7,
    "round(x / 3, 2)": 0.83, "round(inf, 3)": INF, "sqrt(x - 0.25)": 1.5, "sqrt(-x)": NAN,
    "exp(zero)": 1.0, "exp(1000)": INF, "ln(zero)": None, "log(1)": 0.0, "log2(i + 1)": 3.0,
    "log10(100)": 2.0, "log10(-x)": None, "pow(2, i)": 128.0, "power(zero, -1)": INF,
    "pow(-x, 0.5)": NAN, "pow(1, nan)": NAN, "isnan(nan)": True, "isnan(nx)": False,
    # Comparison and logic
    "i = 7.0": True, "i == 8": False, "i != 8": True, "i <> ni": None, "x < i": True,
    "x >= 2.5": True, "s <= 'z'": True, "'é' > 'z'": True, "nan = nan": True, "nan > inf": True,
    "ni <=> NULL": True, "i IS DISTINCT FROM ni": True, "price > 12": True,
    "fine < big": True, "price < 18446744073709551615": True,
    "big < 18446744073709551615": True, "day > '2024-02-01'": True,
    "moment < '2024-02-29 13:00:00'": True, "i BETWEEN 1 AND 7": True,
    "i NOT BETWEEN ni AND 3": True, "i IN (1, 7)": True, "i NOT IN (1, NULL)": None,
    "p IN (np, p)": True, "ni IS NULL": True, "p IS NOT NULL": True, "nb IS NOT TRUE": True,
    "isnull(np)": True, "isnotnull(ni)": False, "yes AND nb": None, "yes OR nb AND false": True,
    "NOT i = 7": False, "i = ni IS NULL": True,
    "p = p": True, "p = np": None, "p < ps[0]": True, "holes = holes": True,
    "holes < array(2, 0)": True, "none < a": True, "np <=> np": True,
    # Choices
    "CASE WHEN nb THEN 1 WHEN yes THEN x END": 2.5, "CASE i WHEN 1 THEN 'a' ELSE 'b' END": "b",
    "CASE WHEN nb THEN 1 END": None, "if(nb, a, array())": [], "if(yes, p, NULL)": BLANK,
    "coalesce(ni, NULL, x)": 2.5, "coalesce(np, p)": BLANK, "nvl(ns, s)": "héllo",
    "ifnull(i, 0)": 7, "nullif(i, 7)": None, "nullif(none, array())": None, "least(i, ni, x)": 2.5,
    "greatest(x, nan)": NAN, "greatest(ni, ni)": None, "least(ps[0], np, p)": BLANK,
    # Casts
    "cast(-x AS int)": -2, "cast(1.5 AS bigint)": 1, "cast(nan AS long)": None,
    "cast(9223372036854775808.0 AS bigint)": None, "cast(big AS int)": None, "i::double": 7.0,
    "cast(' -12 ' AS int)": -12, "cast('1.5' AS int)": None, "try_cast('1_0' AS int)": None,
    "cast('99999999999999999999' AS bigint)": None, "cast('1e3' AS double)": 1000.0,
    "cast('1f' AS double)": None, "cast('-Infinity' AS double)": -INF, "cast(yes AS int)": 1,
    "cast('Yes' AS boolean)": True, "cast('on' AS boolean)": None, "cast(x AS boolean)": True,
    "cast(i AS string)": "7", "cast(yes AS string)": "true", "cast(day AS string)": "2024-02-29",
    "cast('2023-02-29' AS date)": None, "cast(price AS int)": 12, "cast(price AS string)": "12.50",
    "date '2024-2-9'": date(2024, 2, 9), "cast('2024-02-29 23:59' AS date)": date(2024, 2, 29),
    "cast('2024-02-29T23:59Z' AS date)": date(2024, 2, 29), "cast('2024-02-299' AS date)": None,
    "cast(holes AS array<string>)": ["2", None, "1", None], "cast(array() AS array<int>)": [],
    "cast(p AS struct<u: double, w: string>)": {"u": 1.0, "w": None},
    "cast(np AS struct<u: double, w: string>)": None, "cast(NULL AS array<struct<u: int>>)": None,
    # Strings
    "length(s)": 5, "length('😀')": 1, "upper(s)": "HÉLLO", "upper('Maß')": "MASS",
    "lower('ÉİΣ')": "éi\u03c3", "trim(' a\u00a0 ')": "a\u00a0", "ltrim(' a ')": "a ",
    "rtrim(' a ')": " a", "substring(s, 2, 3)": "éll", "substr(s, -2)": "lo",
    "substr(s, 0, 2)": "hé", "substr(s, -7, 3)": "h", "substr(s, 2, -1)": "", "substr(s, big)": "",
    "substr(s, ni)": None, "s || '!'": "héllo!", "concat(s, i)": "héllo7", "concat(s, ns)": None,
    "concat_ws('-', s, ns, holes, na)": "héllo-2-1", "concat_ws(ns, s)": None,
    "contains(s, 'll')": True, "startswith(s, '')": True, "endswith(s, ns)": None,
    "replace(s, 'l', 'L')": "héLLo", "replace(s, '', 'x')": "héllo", "instr(s, 'l')": 3,
    "instr(s, 'z')": 0, "split('a,,b,', ',')": ["a", "", "b", ""], "split('', ',')": [""],
    "s LIKE 'h_l%'": True, "s NOT LIKE 'H%'": True, r"'a%' LIKE 'a\%'": True,
    r"'ab' LIKE 'a\_'": False,
    # Structs
    "struct(i, x AS half, 1)": {"i": 7, "half": 2.5, "col3": 1},
    "named_struct('k', ns)": {"k": None},
    "p.A": 1, "p['b']": None, "np.a": None, "ps.b": ["x", None, None], "ps[0].b": "x",
    # Arrays
    "array(i, x, NULL)": [7.0, 2.5, None], "size(holes)": 4, "size(na)": None, "size(NULL)": None,
    "array_size(none)": 0, "cardinality(array())": 0, "a[0]": 3, "a[4]": None, "a[-1]": None,
    "a[big]": None, "a[ni]": None, "array(1, 2)[1]": 2, "get(a, 1)": 1, "element_at(a, -1)": 2,
    "element_at(a, zero)": None, "element_at(a, -9)": None, "element_at(none, 1)": None,
    "slice(a, 2, 2)": [1, 3], "slice(a, -2, big)": [3, 2], "slice(a, -9, 6)": [],
    "slice(a, 1, 0)": [], "slice(a, 9, 1)": [], "slice(a, zero, 1)": None, "slice(na, 1, 1)": None,
    "array_append(a, x)": [3.0, 1.0, 3.0, 2.0, 2.5], "array_append(none, ni)": [None],
    "array_append(na, 1)": None, "array_prepend(array(), p)": [BLANK], "a || none": [3, 1, 3, 2],
    "concat(a, na)": None, "array_distinct(holes)": [2, None, 1], "array_distinct(na)": None,
    "array_distinct(array(nan, nan))": [NAN], "array_distinct(concat(ps, ps))": [X, None, BLANK],
    "array_union(a, holes)": [3, 1, 2, None], "array_union(a, na)": None,
    "array_union(none, none)": [], "array_except(a, holes)": [3], "array_except(a, na)": None,
    "array_except(holes, array(1))": [2, None], "array_intersect(holes, holes)": [2, None, 1],
    "array_intersect(a, holes)": [1, 2], "array_compact(holes)": [2, 1],
    "array_contains(holes, 1)": True, "array_contains(holes, 9)": None,
    "array_contains(a, 9)": False, "array_contains(none, ni)": None, "array_contains(na, 1)": None,
    "array_contains(ps, p)": True, "array_contains(array(), 1)": False, "array_position(a, 1)": 2,
    "array_position(holes, 9)": 0, "array_position(holes, ni)": None,
    "flatten(array(a, none, holes))": [3, 1, 3, 2, 2, None, 1, None],
    "flatten(array(a, na))": None, "flatten(array())": [], "reverse(holes)": [None, 1, None, 2],
    "reverse(none)": [], "sort_array(holes)": [None, None, 1, 2], "sort_array(na)": None,
    "sort_array(holes, false)": [2, 1, None, None], "sort_array(ps)": [None, BLANK, X],
    "sort_array(array(holes, array(2, 0), none))": [[], [2, None, 1, None], [2, 0]],
    "array_sort(holes)": [1, 2, None, None], "array_min(holes)": 1, "array_max(ps)": X,
    "array_max(none)": None, "array_join(holes, ', ')": "2, 1", "array_join(none, ',')": "",
    "array_join(array(ns), ',')": "", "array_join(na, ',')": None,
    "transform(holes, v -> v + i)": [9, None, 8, None], "transform(a, (v, at) -> at)": [0, 1, 2, 3],
    "transform(na, v -> v)": None, "filter(holes, v -> v > 1)": [2],
    "filter(a, (v, at) -> at > 1)": [3, 2], "filter(ps, p -> p.b = 'x')": [X],
    "transform(array(1, 2), i -> size(filter(a, v -> v > i)))": [3, 2],
    "exists(a, v -> v > 2)": True, "exists(holes, v -> v > 2)": None,
    "exists(none, v -> true)": False,
    "forall(holes, v -> v > 1)": False, "forall(holes, v -> v > 0)": None,
    "forall(none, v -> false)": True,
}

GROUP = pa.table({
    "n": [3, None, 1, 3, 1],
    "s": ["b", "z", "d", "a", "c"],
    "x": [0.5, NAN, None, 1.5, NAN],
    "k": ["q", "q", None, "p", "p"],
    "big": [MAX, MAX, -MAX, None, None],
    "p": pa.array([X, None, BLANK, X, None], PAIR),
})

# Over GROUP, and over no rows.
AGGREGATED = {
    "sum(n)": (8, None), "sum(big)": (MAX, None), "sum(abs(big))": (None, None),
    "sum(n / 2)": (4.0, None), "avg(n)": (2.0, None), "mean(x)": (NAN, None), "min(s)": ("a", None),
    "max(x)": (NAN, None), "min(p)": (BLANK, None), "max(p)": (X, None), "count(n)": (4, 0),
    "count(*)": (5, 0), "count(DISTINCT n)": (2, 0), "count(DISTINCT p)": (2, 0),
    "count_if(n > 1)": (2, 0), "bool_and(n > 0)": (True, None), "bool_or(n > 3)": (False, None),
    "min_by(s, n)": ("c", None), "max_by(s, n)": ("a", None), "max_by(s, x)": ("c", None),
    "max_by(s, k)": ("b", None), "min_by(x, n)": (None, None), "max_by(n, k)": (None, None),
    "min_by(s, p)": ("d", None), "max_by(s, p)": ("a", None), "min_by(p, n)": (None, None),
    "collect_list(n)": ([1, 1, 3, 3], []), "collect_set(n)": ([1, 3], []),
    "collect_set(x)": ([0.5, 1.5, NAN], []), "collect_set(p)": ([BLANK, X], []),
    "max(n) - min(n)": (2, None), "filter(collect_set(n), v -> v < max(n))": ([1], []),
}
# fmt: on
