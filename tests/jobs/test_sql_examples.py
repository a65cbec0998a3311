"""Each script in examples/sql, on both engines, against plain Python."""

import csv
import json
import re
import statistics
from collections import Counter, defaultdict

import pytest

from tests.support import DATA, ROOT

EXAMPLES = ROOT / "examples" / "sql"
PUBLIC = DATA / "tables"
BOTH = pytest.mark.parametrize(
    "engine", ["duckdb", pytest.param("spark", marks=pytest.mark.spark)], indirect=True
)


@pytest.fixture
def script(cli, engine):
    """Run an example, and give each query's rows as tuples."""

    def run(name, *options):
        outcome = cli(
            "sql", "--file", EXAMPLES / name, *options, "--engine", engine, "--format=json"
        )
        assert outcome.status == 0, outcome.err
        results = map(json.loads, outcome.out.split("\n\n"))
        return [[tuple(row.values()) for row in rows] for rows in results]

    return run


def own_and_public(name, own, public):
    """One reader serves both engines, so the public files need only one."""
    cases = [
        (own, "duckdb"),
        pytest.param(own, "spark", marks=pytest.mark.spark),
        pytest.param(public, "duckdb", marks=pytest.mark.reference),
    ]
    return pytest.mark.parametrize((name, "engine"), cases, indirect=["engine"])


def records(path, **layout):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines(), **layout))


def close(rows, **tolerance):
    return [pytest.approx(row, **tolerance) for row in rows]


@BOTH
def test_transactions(cli, script, tmp_path):
    cli("generate", "transactions", "--rows=3000", "--customers=400", "-o", "t.txt")
    names = ["id", "customer", "total", "items", "description"]
    with (tmp_path / "t.txt").open("a") as file:
        file.write("3001,401,200,1,x\n3002,402,600,1,x\n3003,403,199.99,1,x\n")
    rows = records(tmp_path / "t.txt", fieldnames=names)
    t1 = [(int(r["customer"]), float(r["total"]), int(r["items"])) for r in rows]
    t1 = [row for row in t1 if row[1] >= 200]
    totals = {n: [total for _, total, items in t1 if items == n] for n in range(1, 11)}
    t3, t5 = Counter(row[0] for row in t1), Counter(row[0] for row in t1 if row[1] >= 600)

    t2, t6 = script("transactions.sql", "--table", f"transactions({','.join(names)})=t.txt")
    assert t2 == close((n, sum(x), statistics.mean(x), min(x), max(x)) for n, x in totals.items())
    assert t6 == [(who, t3[who], t5[who]) for who in sorted(t3) if t5[who] * 5 < t3[who]]
    assert t6[-1] == (401, 1, 0)


@own_and_public(
    "files",
    (EXAMPLES / "orders.csv", EXAMPLES / "order_details.csv"),
    (PUBLIC / "NW-Orders.csv", PUBLIC / "NW-Order-Details.csv"),
)
def test_orders(files, script):
    country = {row["OrderID"]: row["ShipCountry"] for row in records(files[0])}
    sales, orders = Counter(), defaultdict(set)
    for row in records(files[1]):
        price, quantity, discount = (float(row[name]) for name in ("UnitPrice", "Qty", "Discount"))
        sales[country[row["OrderID"]]] += price * quantity * (1 - discount)
        orders[country[row["OrderID"]]].add(row["OrderID"])
    (top,) = script("orders.sql", f"--table=orders={files[0]}", f"--table=details={files[1]}")
    assert top == close(((c, len(orders[c]), n) for c, n in sales.most_common(10)), abs=0.0051)


@own_and_public("files", None, (PUBLIC / "2009-2014-BO.txt", PUBLIC / "1861-1864-AL.txt"))
def test_words(files, script, engine, write):
    files = files or (
        write("one.txt", "# The tide, the TIDE!\r\n\r\n\"Don't\" sail; 3 cafés at 'sea'\r\n"),
        write("other.txt", "Sail on the sea"),
    )
    stop = {row["word"] for row in records(EXAMPLES / "stop_words.csv")}
    one, other = (
        Counter(re.findall("[^\\W\\d_]+(?:['\u2019][^\\W\\d_]+)*", path.read_text("utf-8").lower()))
        for path in files
    )
    expected = sorted(
        ((w, n) for w, n in one.items() if w not in stop), key=lambda r: (-r[1], r[0])
    )
    frequent, own = script(
        "words.sql" if engine == "duckdb" else "words_spark.sql",
        f"--table=stop={EXAMPLES / 'stop_words.csv'}",
        f"--lines=one={files[0]}",
        f"--lines=other={files[1]}",
    )
    assert frequent == expected
    assert own == [row for row in expected if row[0] not in other] != expected


@own_and_public("path", EXAMPLES / "cars.csv", PUBLIC / "car-milage.csv")
def test_statistics(path, script):
    rows, summary, relations = records(path), [], []
    for name in ("hp", "mpg", "weight"):
        x, mpg = zip(*((float(r[name]), float(r["mpg"])) for r in rows if r[name]), strict=True)
        spread = statistics.mean(x), statistics.stdev(x), min(x), statistics.median(x), max(x)
        summary.append((name, len(x), *spread))
        if name != "mpg":
            relations.append((name, statistics.correlation(x, mpg), statistics.covariance(x, mpg)))
    assert script("statistics.sql", f"--table=cars={path}") == [close(summary), close(relations)]


@BOTH
def test_retweets(cli, script):
    path = EXAMPLES / "retweets.psv"
    rows = records(path, delimiter="|")
    edges = [(int(row["user_id"]), int(row["author_id"])) for row in rows]
    names = {
        int(row[f"{who}_id"]): row[f"{who}_name"] for row in rows for who in ("user", "author")
    }
    leaving, reaching = Counter(src for src, _ in edges), Counter(dst for _, dst in edges)
    ranks = dict.fromkeys(names, 1 / len(names))
    for _ in range(200):
        lost = sum(rank for user, rank in ranks.items() if not leaving[user])
        ranks = {
            user: (0.15 + 0.85 * lost) / len(names)
            + 0.85 * sum(ranks[src] / leaving[src] for src, dst in edges if dst == user)
            for user in names
        }

    script("retweet_users.sql", f"--table=retweets={path}", "-o", "users.csv")
    ends = ("--src=user_id", "--dst=author_id", "--vertices=users.csv", "--engine=duckdb")
    assert cli("build", "edges", path, *ends, "-o", "graph").status == 0
    assert cli("pagerank", "graph", "-o", "ranks.csv").status == 0
    tops = script("retweet_top.sql", "--table=g=graph", "--table=ranks=ranks.csv", "--param=top=5")
    for top, scores in zip(tops, (ranks, reaching, leaving), strict=True):
        best = sorted(scores, key=lambda user: (-scores[user], user))[:5]
        assert [(int(user), name) for user, name, _ in top] == [(u, names[u]) for u in best]
        assert [row[2] for row in top] == pytest.approx([scores[u] for u in best], abs=1e-6)
