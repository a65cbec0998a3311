"""Predict ratings by matrix factorisation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Unpack

from perron.engines.settings import EngineName, check_choice
from perron.engines.sql import Scope, Table
from perron.jobs.learn.best_items import best_items
from perron.jobs.learn.dataset import Column, Dataset, LearnOptions, learning
from perron.jobs.learn.factors import Factors, as_spark_model, fit_als, fit_svdpp
from perron.jobs.learn.features import Feature, slot
from perron.jobs.learn.holdout import LABEL, TRAINING, Candidate, plan_holdout
from perron.jobs.learn.pipeline import indexer
from perron.jobs.learn.profiles import Profile, profile
from perron.jobs.learn.ranges import each_within, within
from perron.jobs.learn.saved import Facts, check_destination, save_model
from perron.jobs.learn.scores import report_errors, rmse
from perron.model.errors import InputError, warn
from perron.model.files import StrPath
from perron.model.record import TOP_ROWS
from perron.model.text import counted, listed
from perron.run.result import Result

Method = Literal["als", "svd++"]

_ITERATIONS = {"als": 10, "svd++": 20}
_MOST_RANK = {"als": 500, "svd++": 100}
_USER, _ITEM = slot(0), slot(1)
# Of the user, the item and the rating, on a name's letters alone: 'User-ID' is 'userid'.
_KNOWN_NAMES = (
    r"(?:user|customer|member|reviewer)(?:id)?",
    r"(?:item|movie|film|product|book|song|track|artist|business)(?:id)?|isbn|asin",
    r"(?:item|movie|film|product|book|user)?ratings?|score|stars",
)


@dataclass(frozen=True)
class _RatingGraph:
    users: Table  # (v, key, id): a number from 0, the id as text, and the id as it was given
    items: Table
    edges: Table  # the split rows, with u and i


def recommend(
    table: Any,
    *,
    features: Sequence[Column] | None = None,
    label: Column | None = None,
    method: Method = "als",
    rank: int | Sequence[int] = 10,
    reg: float | Sequence[float] = 0.1,
    iterations: int | None = None,
    items: int = 5,
    recommendations: bool = False,
    test_share: float | None = None,
    test_where: str | None = None,
    folds: int | None = None,
    seed: int = 0,
    save: StrPath | None = None,
    engine: EngineName = "spark",
    **options: Unpack[LearnOptions],
) -> Result:
    """Learn users' ratings of items by ALS or SVD++, and judge the model on held-out ratings.

    `table` and the split are as for `regress`. `features` is the user and item columns and `label`
    the rating; by default they are found by name, or are the first three. Several values of `rank`
    or `reg` are compared by cross-validation. SVD++ also runs without Java, on DuckDB, with
    `engine="duckdb"` or `"native"`.

    Returns the complete rows with `split` and `prediction`, which is null for a user or item that
    has no training rating. With `recommendations`, the rows are instead each user's best `items`
    that they have not rated: `user`, `rank`, `item` and `prediction`. `record["findings"]` has the
    errors under `train`, `test` and `baseline`, `cold_start`, and the first users' `top_items`.
    """
    check_choice("--method", method, Method)
    check_choice("--engine", engine, EngineName)
    if engine != "spark" and (method == "als" or save is not None):
        option = "ALS" if method == "als" else "--save"
        raise InputError(f"{option} needs Spark. Leave out --engine, which is for --method svd++.")
    holdout = plan_holdout(
        test_share,
        test_where,
        folds,
        seed,
        rank=each_within("--rank", rank, 1, _MOST_RANK[method]),
        reg=each_within("--reg", reg, 1e-9),
    )
    rounds = _ITERATIONS[method] if iterations is None else iterations
    rounds = within("--iterations", rounds, 1, 10_000)
    items = within("--items", items, 1, 10_000)
    parameters = {"method": method, **holdout.parameters, "iterations": rounds, "items": items}
    with learning("recommend", parameters, table, options, engine) as data:
        check_destination(data, save)
        data.load(test_where)
        with data.job.phase("prepare"):
            user, item, rating = columns = profile(data, _find_columns(data, features, label))
            slots = {_USER: user.sql("id"), _ITEM: item.sql("id"), LABEL: rating.sql("number")}
            names = [column.name for column in columns]
            graph = _number(data, holdout.split(data, slots, names), columns)

        def fit(db: Scope, candidate: Candidate, condition: str) -> Factors:
            ratings = db.view(f"SELECT u, i, {LABEL} AS r FROM {graph.edges} WHERE {condition}")
            given = (db, ratings, candidate["rank"], candidate["reg"], rounds, holdout.seed)
            return fit_als(data, *given) if method == "als" else fit_svdpp(*given)

        def score(candidate: Candidate, fitted: str, judged: str) -> float:
            with Scope(data.db.engine) as db:
                rows = f"(SELECT * FROM {graph.edges} WHERE {judged})"
                predicted = db.view(fit(db, candidate, fitted).predictions(db, rows))
                if (error := rmse(data, predicted)) is None:
                    raise InputError(
                        "A fold has no user and item that the others have too, so it cannot be "
                        "scored. Give more ratings, or fewer --folds."
                    )
                return error

        best = holdout.tune(data, "rmse", score)
        with data.job.phase("fit"):
            factors = fit(data.db, best, TRAINING)
        data.record["stop"] = "iterations"
        with data.job.phase("evaluate"):
            predicted = data.db.store(factors.predictions(data.db, str(graph.edges)))
            report_errors(data, predicted)
            _report_cold_start(data, predicted)
            _warn_of_repeats(data, graph)
            _report_top_items(data, graph, factors, items)
        if save is not None:
            ids = [Feature(user.name, "id"), Feature(item.name, "id")]
            facts = Facts("recommend", ids, ["prediction"], rating.name)
            save_model(data, save, facts, _stages(data, graph, factors))
        if not recommendations:
            return data.result(predicted, [*holdout.columns, "prediction"])
        with data.job.phase("recommend"):
            ranked = data.db.store(_with_ids(graph, best_items(data, factors, graph.edges, items)))
        shown = {"user_id": "user", "rank": "rank", "item_id": "item", "prediction": "prediction"}
        return data.named_result(ranked, shown, ["user_id", "rank"])


def _find_columns(
    data: Dataset, features: Sequence[Column] | None, label: Column | None
) -> list[int]:
    """The user, the item and the rating: as given, else by name, else the first that are left."""
    given: list[int | None] = [*data.find_all(features, "--features")] or [None] * 2
    if len(given) != 2:
        raise InputError("--features takes two columns here, USER,ITEM. The rating is --label.")
    given.append(None if label is None else data.find(label, "--label"))
    if label is not None and given[2] in given[:2]:
        raise InputError("--label is also in --features. Give three different columns.")
    letters = [re.sub(r"[\W_]", "", name.casefold()) for name in data.names]
    for role, known in enumerate(_KNOWN_NAMES):
        named = [at for at, name in enumerate(letters) if re.fullmatch(known, name)]
        named.sort(key=lambda at: not letters[at].endswith(("id", "rating")))
        if given[role] is None:
            given[role] = next((at for at in named if at not in given), None)
    left = [at for at in range(len(data.names)) if at not in given]
    if len(unlabelled := [at for at in left if at not in data.row_labels]) >= given.count(None):
        left = unlabelled
    if len(left) < given.count(None):
        raise InputError(
            f"Ratings need a user, an item and a rating, and the input has only "
            f"{listed(data.names)}. Check --delimiter."
        )
    return [left.pop(0) if at is None else at for at in given]


def _number(data: Dataset, rows: Table, columns: Sequence[Profile]) -> _RatingGraph:
    """ALS takes only 32-bit integers, so any ids are numbered."""
    db, (user, item, _) = data.db, columns
    users, items = (
        db.own(
            db.engine.number(
                f"SELECT {key} AS key, MIN(c{at}) AS id FROM {rows} GROUP BY 1", "key", "v"
            )
        )
        for key, at in ((_USER, user.at), (_ITEM, item.at))
    )
    edges = db.store(f"""
        SELECT {db.engine.small(a=users, b=items)} e.*, a.v AS u, b.v AS i
        FROM {rows} e JOIN {users} a ON {_USER} = a.key JOIN {items} b ON {_ITEM} = b.key
    """)
    db.keep_only([users, items, edges])
    data.record["findings"] |= {
        "features": [user.name, item.name],
        "users": users.rows,
        "items": items.rows,
    }
    data.say(
        f"The columns {listed(column.name for column in columns)} are the user, item and rating: "
        f"{counted(users.rows, 'user')} and {counted(items.rows, 'item')}."
    )
    return _RatingGraph(users, items, edges)


def _report_cold_start(data: Dataset, predicted: Table) -> None:
    findings = data.record["findings"]
    cold = data.db.value(f"SELECT COUNT(*) - COUNT(prediction) FROM {predicted}")
    findings["cold_start"] = cold
    data.say(
        f"Cold start: {counted(cold, 'held-out rating')} had a user or item not seen in training"
        + (", and so no prediction and no part in the errors." if cold else ".")
    )
    if cold and not findings["test"]:
        warn("No held-out rating could be predicted. Hold out some of each user's ratings.")


def _warn_of_repeats(data: Dataset, graph: _RatingGraph) -> None:
    repeats = data.db.value(f"""
        SELECT COUNT(*) FROM {graph.edges} e
        SEMI JOIN (SELECT u, i FROM {graph.edges} WHERE {TRAINING}) t ON e.u = t.u AND e.i = t.i
        WHERE NOT {TRAINING}
    """)
    data.record["findings"]["repeats"] = repeats
    if repeats:
        warn(
            f"{counted(repeats, 'held-out rating')} had the same user and item as a training one, "
            "which flatters the error. Keep one rating for each pair."
        )


def _report_top_items(data: Dataset, graph: _RatingGraph, factors: Factors, count: int) -> None:
    first = (
        f"SELECT v FROM {graph.users} JOIN {factors.users} USING (v) ORDER BY id LIMIT {TOP_ROWS}"
    )
    best = _with_ids(graph, best_items(data, factors, graph.edges, count, only=first))
    by_user: dict[Any, list[Any]] = {}
    for row in data.db.rows(f"{best} ORDER BY user_id, rank"):
        by_user.setdefault(row["user_id"], []).append(row["item_id"])
    data.record["findings"]["top_items"] = [{"user": u, "items": i} for u, i in by_user.items()]


def _with_ids(graph: _RatingGraph, best: Table) -> str:
    return f"""
        SELECT a.id AS user_id, rank, b.id AS item_id, prediction
        FROM {best} JOIN {graph.users} a ON u = a.v JOIN {graph.items} b ON i = b.v
    """


def _stages(data: Dataset, graph: _RatingGraph, factors: Factors) -> list[Any]:
    stages = []
    for key, ids in ((_USER, graph.users), (_ITEM, graph.items)):
        keys = data.db.engine.fetch(f"SELECT key FROM {ids} ORDER BY v")["key"].to_pylist()
        stages.append(indexer(keys, key, f"{key}_index"))
    return [*stages, as_spark_model(data, factors, f"{_USER}_index", f"{_ITEM}_index")]
