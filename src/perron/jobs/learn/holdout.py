"""Test rows, folds, and the choice of hyperparameters by cross-validation."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from perron.engines.dialect import SPARK
from perron.engines.sql import Table
from perron.jobs.learn.dataset import Dataset
from perron.jobs.learn.missing import drop_incomplete
from perron.jobs.learn.ranges import checked_seed, within
from perron.model import progress
from perron.model.errors import InputError
from perron.model.text import cell, counted

LABEL = "perron_label"
TRAINING = "split = 'train'"
_TEST_SHARE, _FOLDS, _MOST_FITS = 0.2, 3, 1000

Candidate = dict[str, Any]


@dataclass(frozen=True)
class Holdout:
    share: float
    where: str | None
    folds: int | None
    seed: int
    grid: Mapping[str, list[Any]]

    @property
    def parameters(self) -> dict[str, Any]:
        """For the record."""
        split = {"test_where": self.where} if self.where else {"test_share": self.share}
        return {**self.grid, **split, "folds": self.folds, "seed": self.seed}

    @property
    def columns(self) -> list[str]:
        return ["split", "fold"] if self.folds else ["split"]

    def split(self, data: Dataset, slots: dict[str, str], names: Sequence[str]) -> Table:
        """The complete rows, with the `slots` of the columns `names`, and `split` and `fold`.

        Rows are shuffled by a hash of the seed and their own cells, so neither their order nor
        their partitions matter. Equal rows are told apart by counting them.
        """
        db, found = data.db, drop_incomplete(data, slots, names)
        test = found.held if self.where else round(self.share * found.complete)
        self._check_sizes(found.complete - test, test)
        cells = ", ".join(f"COALESCE(CAST({c} AS STRING), '')" for c in data.columns)
        repeat = "CAST(ROW_NUMBER() OVER (PARTITION BY digest ORDER BY place) AS STRING)"
        drawn = f"""
            SELECT *, CONCAT(IF(held, '0', '1'), MD5(CONCAT(digest, {repeat}))) AS draw
            FROM (
                SELECT *, MD5(CONCAT_WS('|', '{self.seed}', {cells})) AS digest
                FROM {found.rows} WHERE {found.condition})
        """
        shuffled = db.own(db.engine.number(drawn, "draw", "turn"))
        # Spark ML samples by partition, and the numbering's own partitions are cut at random.
        table = db.store(f"""
            SELECT *, IF(turn < {test}, 'test', 'train') AS split,
                   CASE WHEN turn >= {test} THEN (turn - {test}) % {self.folds or 1} + 1 END AS fold
            FROM {shuffled} {"CLUSTER BY draw" if db.dialect is SPARK else ""}
        """)
        db.keep_only([table])
        data.record["findings"] |= {"train_rows": table.rows - test, "test_rows": test}
        data.say(f"Trained on {counted(table.rows - test, 'row')} and held out {test:,}.")
        return table

    def _check_sizes(self, train: int, test: int) -> None:
        option = "--test-where" if self.where else "--test-share"
        if not test and (self.where or self.share):
            raise InputError(
                f"{option} holds out none of the {counted(train, 'complete row')}. "
                "Change it, or give --test-share 0 to train on all."
            )
        if train < (least := 2 * (self.folds or 1)):
            raise InputError(
                f"Only {counted(train, 'complete row')} would be left to train on, and "
                f"{least} are needed. Give more rows, or change {option} or --folds."
            )

    def tune(
        self, data: Dataset, measure: str, score: Callable[[Candidate, str, str], float]
    ) -> Candidate:
        """The candidate with the best mean `measure` over the folds; the first wins a tie.

        `score` gets the conditions for the rows to fit on, and for those to judge by.
        """
        product = itertools.product(*self.grid.values())
        candidates = [dict(zip(self.grid, values, strict=True)) for values in product]
        best, findings = candidates[0], data.record["findings"]
        if self.folds:
            means = []
            with data.job.phase("tune"):
                for candidate in candidates:
                    folds = range(1, self.folds + 1)
                    scores = [score(candidate, f"fold <> {n}", f"fold = {n}") for n in folds]
                    means.append(fmean(scores))
                    progress.advance("tune", len(means), len(candidates))
            top = max(means) if measure == "accuracy" else min(means)
            best = candidates[means.index(top)]
            findings["tuning"] = [c | {measure: m} for c, m in zip(candidates, means, strict=True)]
            options = " ".join(f"--{k.replace('_', '-')} {cell(v)}" for k, v in best.items())
            data.say(f"Cross-validation in {self.folds} folds chose {options}.")
        findings["chosen"] = best
        return best


def plan_holdout(
    share: float | None, where: str | None, folds: int | None, seed: int, **grid: list[Any]
) -> Holdout:
    if share is not None and where is not None:
        raise InputError("Give either --test-share or --test-where, not both.")
    share = _TEST_SHARE if share is None else share
    if not 0 <= share < 1:
        raise InputError(f"--test-share must be at least 0 and below 1, such as 0.2, not {share}.")
    candidates = math.prod(map(len, grid.values()))
    if folds is None and candidates > 1:
        folds = _FOLDS
    folds = None if folds is None else within("--folds", folds, 2)
    if folds and folds * candidates > _MOST_FITS:
        raise InputError(
            f"Tuning would fit {folds * candidates:,} models, and the limit is {_MOST_FITS:,}. "
            "Give fewer values or --folds."
        )
    return Holdout(float(share), where, folds, checked_seed(seed), grid)
