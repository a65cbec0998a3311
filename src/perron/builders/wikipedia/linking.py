"""From pages to a numbered graph, in SQL that DuckDB and Spark both run."""

from typing import Any

from perron.builders.wikipedia.pages import ARTICLE, END, REDIRECT
from perron.builders.wikipedia.problems import EXAMPLES, Problem
from perron.engines.sql import Scope, Table
from perron.graph.tables.graph import NUMBER, TableGraph

_PREFIXED = "^([A-Za-z][a-z-]*|[^:]*[^ -~][^:]*):[^ ]"  # one word, or anything beyond ASCII


class Linker:
    """Problems are noted as queries of (example, n), and counted together at the end."""

    def __init__(self, db: Scope, rows: Table) -> None:
        self.db, self.rows = db, rows
        self._targets = db.dialect.explode("targets")
        self._found: dict[Problem, str] = {}

    def graph(self, has_redirects: bool) -> TableGraph:
        db, small = self.db, self.db.engine.small
        pages = db.store(f"""
            SELECT name, COUNT(*) AS copies, BOOL_OR(kind = '{ARTICLE}') AS is_article
            FROM {self.rows} WHERE kind IN ('{ARTICLE}', '{REDIRECT}') GROUP BY name
        """)
        articles = f"(SELECT name FROM {pages} WHERE is_article)"
        self._found[Problem.REPEATED_PAGES] = (
            f"SELECT name AS example, copies - 1 AS n FROM {pages} WHERE copies > 1"
        )
        targets = f"""(
            SELECT DISTINCT target FROM (
                SELECT {self._targets} AS target FROM {self.rows}
                WHERE kind = '{ARTICLE}'))
        """
        # Each distinct target is resolved once, and not once for each link to it.
        if has_redirects:
            redirects = self._redirects(articles)
            targets = db.store(f"""
                SELECT t.target, CASE WHEN r.name IS NULL THEN t.target WHEN r.is_final
                                      THEN r.target END AS id
                FROM {targets} t LEFT JOIN {redirects} r ON t.target = r.name
            """).name
        else:
            targets = db.store(f"SELECT target, target AS id FROM {targets} t").name
        exists = db.dialect.quote("exists")
        ids = f"""
            SELECT id, MAX(is_page) = 1 AS {exists} FROM (
                SELECT name AS id, 1 AS is_page FROM {articles}
                UNION ALL SELECT id, 0 FROM {targets} WHERE id IS NOT NULL)
            GROUP BY id
        """
        vertices = db.own(db.engine.number(ids, "id", NUMBER))
        ends = db.store(f"""
            SELECT t.target, v.{NUMBER} AS dst FROM {targets} t LEFT JOIN {vertices} v USING (id)
        """)
        pairs = db.place(
            f"""
            SELECT {small(e=ends)} src, dst, CASE WHEN dst IS NULL THEN target END AS dead_end,
                   COUNT(*) AS n
            FROM (SELECT {small(v=vertices)} v.{NUMBER} AS src, {self._targets} AS target
                  FROM {self.rows} p JOIN {vertices} v ON p.name = v.id WHERE kind = '{ARTICLE}') l
            JOIN {ends} e USING (target) GROUP BY 1, 2, 3
            """,
            by=(),
        )
        self._note_links(pairs, vertices)
        missing = f"SELECT id AS example, 1 AS n FROM {vertices} WHERE NOT {exists}"
        self._found[Problem.MISSING_PAGES] = missing
        if has_redirects:
            is_prefixed = f"REGEXP_EXTRACT(id, '{_PREFIXED}', 0) <> ''"
            self._found[Problem.UNKNOWN_PREFIXES] = f"{missing} AND {is_prefixed}"
        edges = db.view(f"SELECT src, dst, n AS count FROM {pairs} WHERE src <> dst")
        edges.rows = db.value(f"SELECT COUNT(*) FROM {edges}")
        return TableGraph(db, vertices, edges, directed=True, weight=None)

    def _redirects(self, articles: str) -> Table:
        """(name, target, is_final). A null target is no article; what is not final is a loop.

        Each round doubles the steps taken, so it finishes some chain unless only loops are left.
        """
        db = self.db
        pages = f"FROM {self.rows} WHERE kind = '{REDIRECT}'"
        table = db.store(f"""
            SELECT r.name, MIN(target) AS target, FALSE AS is_final
            FROM (SELECT name, {self._targets} AS target {pages}
                  UNION ALL SELECT name, NULL {pages}) r
            LEFT JOIN {articles} a ON r.name = a.name WHERE a.name IS NULL GROUP BY r.name
        """)
        before, waiting = -1, table.rows
        while waiting not in (0, before):
            table = db.store(f"""
                SELECT r.name, CASE WHEN s.name IS NULL THEN r.target ELSE s.target END AS target,
                       s.name IS NULL OR s.is_final AS is_final
                FROM {table} r LEFT JOIN {table} s ON r.target = s.name
            """)
            before, waiting = waiting, db.value(f"SELECT COUNT(*) FROM {table} WHERE NOT is_final")
        names = f"SELECT name AS example, 1 AS n FROM {table}"
        self._found[Problem.REDIRECT_LOOPS] = f"{names} WHERE NOT is_final"
        self._found[Problem.FOREIGN_REDIRECTS] = f"{names} WHERE is_final AND target IS NULL"
        return table

    def _note_links(self, pairs: Table, vertices: Table) -> None:
        for problem, count, condition in (
            (Problem.DEAD_END_LINKS, "n", "dst IS NULL"),
            (Problem.SELF_LINKS, "n", "src = dst"),
            (Problem.REPEATED_LINKS, "n - 1", "src <> dst AND n > 1"),
        ):
            self._found[problem] = f"""
                SELECT {self.db.engine.small(s=vertices, d=vertices)}
                       s.id || ' -> ' || COALESCE(d.id, dead_end) AS example, {count} AS n
                FROM {pairs} JOIN {vertices} s ON src = s.{NUMBER}
                LEFT JOIN {vertices} d ON dst = d.{NUMBER} WHERE {condition}
            """

    def problems(self) -> dict[str, dict[str, Any]]:
        """{kind: {count, examples}} for the kinds that were met. Call it after `graph`."""
        parsed = f"FROM {self.rows} WHERE kind NOT IN ('{ARTICLE}', '{REDIRECT}', '{END}')"
        linked = [
            f"SELECT '{problem.key}' AS kind, example, n FROM ({sql})"
            for problem, sql in self._found.items()
        ]
        cases = self.db.store(f"""
            SELECT kind, {self._targets} AS example, 0 AS n {parsed}
            UNION ALL SELECT kind, NULL, n {parsed} UNION ALL {" UNION ALL ".join(linked)}
        """)
        totals = self.db.rows(f"SELECT kind, CAST(SUM(n) AS BIGINT) AS n FROM {cases} GROUP BY 1")
        counts = {row["kind"]: row["n"] for row in totals}
        examples = self.db.rows(f"""
            SELECT kind, example FROM (
                SELECT *, ROW_NUMBER() OVER (PARTITION BY kind ORDER BY example) AS place
                FROM (SELECT DISTINCT kind, example FROM {cases} WHERE example IS NOT NULL))
            WHERE place <= {EXAMPLES} ORDER BY example
        """)
        return {
            key: {
                "count": counts[key],
                "examples": [row["example"] for row in examples if row["kind"] == key],
            }
            for key in (problem.key for problem in Problem)
            if key in counts
        }
