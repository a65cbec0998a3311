"""k-means."""

import math
from collections.abc import Sequence
from typing import Any, Unpack

from perron.engines.sql import Table
from perron.jobs.learn.dataset import Column, Dataset, LearnOptions, learning
from perron.jobs.learn.features import choose
from perron.jobs.learn.missing import drop_incomplete
from perron.jobs.learn.pipeline import VECTOR, encoders, store_outputs, through
from perron.jobs.learn.ranges import checked_seed, each_within, within
from perron.jobs.learn.saved import Facts, check_destination, save_model
from perron.model import progress
from perron.model.errors import InputError, warn
from perron.model.files import StrPath
from perron.model.text import counted
from perron.run.result import Result

_SCALED = "perron_scaled"
_TOLERANCE = 1e-4  # of the points' spread; Spark's own is absolute, and ranks can be tiny


def cluster(
    table: Any,
    *,
    k: int | Sequence[int],
    features: Sequence[Column] | None = None,
    standardize: bool = False,
    restarts: int = 3,
    max_iterations: int = 100,
    seed: int = 0,
    save: StrPath | None = None,
    **options: Unpack[LearnOptions],
) -> Result:
    """Group the rows by k-means on Spark, for one `k` or several.

    `table` is as for `regress`. The features default to the numeric columns, and `standardize`
    gives each a variance of 1. Of `restarts` runs, the tightest is kept.

    Returns the complete rows with `prediction`, or `prediction_K` for each of several K.
    `record["findings"]["clusterings"]` has each K's `centres`, `sizes` and `wss`, the
    within-cluster sum of squares.
    """
    counts = each_within("--k", k, 2, 10_000)
    restarts = within("--restarts", restarts, 1, 1000)
    max_iterations = within("--max-iterations", max_iterations, 1, 1_000_000)
    seed = checked_seed(seed)
    outputs = [f"prediction_{count}" for count in counts] if counts[1:] else ["prediction"]
    parameters = {
        "k": counts,
        "standardize": standardize,
        "restarts": restarts,
        "max_iterations": max_iterations,
        "seed": seed,
    }
    with learning("cluster", parameters, table, options) as data:
        from pyspark.ml.clustering import KMeans
        from pyspark.ml.feature import ElementwiseProduct
        from pyspark.ml.linalg import Vectors

        check_destination(data, save)
        data.load()
        with data.job.phase("prepare"):
            chosen, slots, _ = choose(data, features)
            found = drop_incomplete(data, slots, [feature.name for feature in chosen])
            # The first centres are sampled by partition, so the rows' order must not show.
            rows = data.db.store(
                f"SELECT * FROM {found.rows} WHERE {found.condition} CLUSTER BY {', '.join(slots)}"
            )
            variances = _variances(data, rows, list(slots), max(counts))
            scales = [v**-0.5 if standardize and v else 1.0 for v in variances]
            spread = sum(v * scale**2 for v, scale in zip(variances, scales, strict=True))
            stages = [
                *encoders(data, rows, chosen, one_hot=False),
                ElementwiseProduct(
                    scalingVec=Vectors.dense(scales), inputCol=VECTOR, outputCol=_SCALED
                ),
            ]
            frame = data.spark.frame(rows)
            points = through(stages, frame)
        models = []
        with data.job.phase("fit"):
            for count, output in zip(counts, outputs, strict=True):
                means = KMeans(
                    featuresCol=_SCALED,
                    predictionCol=output,
                    k=count,
                    maxIter=max_iterations,
                    tol=_TOLERANCE * math.sqrt(spread),
                )
                runs = (means.setSeed(seed * restarts + n).fit(points) for n in range(restarts))
                models.append(min(runs, key=lambda model: model.summary.trainingCost))
                progress.advance("cluster", len(models), len(counts))
        with data.job.phase("evaluate"):
            predicted = store_outputs(data, stages + models, frame, outputs)
            described = [_describe(data, predicted, m, list(slots), scales) for m in models]
        data.record["findings"] |= {"total_ss": spread * rows.rows, "clusterings": described}
        data.say(f"Clustered {counted(rows.rows, 'row')} by {counted(len(chosen), 'feature')}.")
        for each in described:
            data.say(
                f"With K = {each['k']}, the within-cluster sum of squares is {each['wss']:.6g}, "
                f"{each['wss'] / (spread * rows.rows):.1%} of the total."
            )
        if any(model.summary.numIter >= max_iterations for model in models):
            data.record["stop"] = "max_iterations"
            warn("The centres may not have settled. Raise --max-iterations.")
        save_model(data, save, Facts("cluster", chosen, outputs), stages + models)
        return data.result(predicted, outputs)


def _variances(data: Dataset, rows: Table, slots: list[str], most: int) -> list[float]:
    distinct = data.db.value(
        f"SELECT COUNT(*) FROM (SELECT DISTINCT {', '.join(slots)} FROM {rows} LIMIT {most})"
    )
    if distinct < most:
        raise InputError(
            f"--k {most} is more than the {counted(distinct, 'distinct point')}. Lower it."
        )
    row = data.db.row(f"SELECT {', '.join(f'VAR_POP({s}) AS {s}' for s in slots)} FROM {rows}")
    return list(row.values())


def _describe(
    data: Dataset, predicted: Table, model: Any, slots: list[str], scales: list[float]
) -> dict[str, Any]:
    """Spark's own cost is that of the round before the last, so measure it from the rows."""
    centres = [(centre / scales).tolist() for centre in model.clusterCenters()]
    sizes, wss = [0] * len(centres), 0.0
    moments = (f"AVG({s}) AS mean_{s}, VAR_POP({s}) AS variance_{s}" for s in slots)
    for row in data.db.rows(f"""
        SELECT {model.getPredictionCol()} AS group, COUNT(*) AS n, {", ".join(moments)}
        FROM {predicted} GROUP BY 1
    """):
        sizes[row["group"]] = row["n"]
        for s, centre, scale in zip(slots, centres[row["group"]], scales, strict=True):
            wss += row["n"] * (row[f"variance_{s}"] + (row[f"mean_{s}"] - centre) ** 2) * scale**2
    return {"k": model.getK(), "wss": wss, "sizes": sizes, "centres": centres}
