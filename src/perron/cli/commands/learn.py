from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from perron.cli.options import (
    ClusterOptions,
    LayoutOptions,
    RecordOptions,
    RowOptions,
    option,
    with_shared_options,
)

if TYPE_CHECKING:
    from perron.run.result import Result

HELP = """Train and apply Spark ML models on any table.

The table format shows the report; --format csv and -o give the rows with their predictions.

\b
Examples:
  perron learn regress cars.csv --label mpg --save model
  perron learn predict model new-cars.csv -o predictions.csv
"""


def register(app: typer.Typer) -> None:
    group = typer.Typer(help=HELP, no_args_is_help=True, rich_markup_mode=None)
    for command in (regress, classify, cluster, recommend, predict):
        group.command()(with_shared_options(command))
    app.add_typer(group, name="learn")


def _tuned(metavar: str, text: str) -> Any:
    return option(metavar=metavar, help=f"{text} Repeat it to tune.")


Label = Annotated[str, option(metavar="COL", help="The column to predict.")]


@dataclass(frozen=True)
class TableCommand:
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT", help="Files, globs, folders of parts, or - for stdin."),
    ]
    output: RowOptions
    records: RecordOptions
    layout: LayoutOptions
    cluster: ClusterOptions
    features: Annotated[
        list[str] | None,
        option(metavar="COL,...", help="Columns, by name or position from 1. Repeatable."),
    ] = None
    names: Annotated[
        str | None, option(metavar="NAME,...", help="Column names for a file with no header.")
    ] = None


@dataclass(frozen=True)
class Training:
    seed: Annotated[int, option(metavar="N", help="For the split and the random start.")] = 0
    save: Annotated[str | None, option(metavar="DIR", help="Save the model here.")] = None


@dataclass(frozen=True)
class Testing:
    test_share: Annotated[
        float | None, option(metavar="SHARE", help="Of the rows to hold out. Default: 0.2.")
    ] = None
    test_where: Annotated[
        str | None, option(metavar="EXPR", help="Hold out the rows that meet this SQL condition.")
    ] = None
    folds: Annotated[
        int | None, option(metavar="N", help="Of cross-validation. Default: 3 when tuning.")
    ] = None


def regress(
    label: Label,
    reg: Annotated[list[float] | None, _tuned("X", "Strength of the penalty. Default: 0.")] = None,
    l1_ratio: Annotated[
        list[float] | None, _tuned("X", "0 is ridge and 1 is lasso. Default: 0.5.")
    ] = None,
    max_iterations: Annotated[int, option(metavar="N", help="Of the solver.")] = 1000,
    *,
    testing: Testing,
    training: Training,
    command: TableCommand,
) -> None:
    """Predict a number by elastic-net linear regression.

    The features default to the other numeric columns. Text ones are one-hot encoded.

    \b
    Examples:
      perron learn regress cars.csv --label mpg
      perron learn regress cars.csv --label mpg --features hp,weight --reg 0.1 --reg 1
    """
    from perron.jobs.learn.regress import regress

    own = {"label": label, "reg": reg, "l1_ratio": l1_ratio, "max_iterations": max_iterations}
    _train(regress, command, own | asdict(testing) | asdict(training))


def classify(
    label: Label,
    max_depth: Annotated[list[int] | None, _tuned("N", "Of the tree. Default: 5.")] = None,
    min_leaf: Annotated[list[int] | None, _tuned("N", "Least rows in a leaf. Default: 1.")] = None,
    impurity: Annotated[Literal["gini", "entropy"], option(help="What a split lowers.")] = "gini",
    bins: Annotated[int, option(metavar="N", help="Ranges that a number is cut into.")] = 32,
    *,
    testing: Testing,
    training: Training,
    command: TableCommand,
) -> None:
    """Predict a class by a decision tree.

    The features default to the other columns, except those that are mostly missing and text with
    over 32 values.

    \b
    Examples:
      perron learn classify passengers.csv --label Survived --features Pclass,Gender,Age
      perron learn classify passengers.csv --label Survived --max-depth 3 --max-depth 6
    """
    from perron.jobs.learn.classify import classify

    own = {"max_depth": max_depth, "min_leaf": min_leaf, "impurity": impurity, "bins": bins}
    _train(classify, command, {"label": label} | own | asdict(testing) | asdict(training))


def cluster(
    k: Annotated[list[int], option("--k", metavar="K", help="Number of clusters. Repeatable.")],
    standardize: Annotated[
        bool, option("--standardize", help="Give every feature a variance of 1.")
    ] = False,
    restarts: Annotated[int, option(metavar="N", help="Runs, of which the best is kept.")] = 3,
    max_iterations: Annotated[int, option(metavar="N", help="Of each run.")] = 100,
    *,
    training: Training,
    command: TableCommand,
) -> None:
    """Group rows by k-means. The features default to the numeric columns.

    \b
    Examples:
      perron learn cluster points.csv --k 2 --k 4
      perron learn cluster users.parquet --k 5 --features age,pagerank --standardize -o groups.csv
    """
    from perron.jobs.learn.cluster import cluster

    own = {"standardize": standardize, "restarts": restarts, "max_iterations": max_iterations}
    _train(cluster, command, {"k": k} | own | asdict(training))


def recommend(
    label: Annotated[str | None, option(metavar="COL", help="The rating.")] = None,
    method: Annotated[Literal["als", "svd++"], option(help="How to factorise.")] = "als",
    rank: Annotated[list[int] | None, _tuned("N", "Number of factors. Default: 10.")] = None,
    reg: Annotated[
        list[float] | None, _tuned("X", "Strength of the penalty. Default: 0.1.")
    ] = None,
    iterations: Annotated[
        int | None, option(metavar="N", help="Default: 10 for ALS, 20 for SVD++.")
    ] = None,
    items: Annotated[int, option(metavar="N", help="Top items for each user.")] = 5,
    recommendations: Annotated[
        bool, option("--recommendations", help="Give every user's top items as the rows.")
    ] = False,
    engine: Annotated[
        Literal["spark", "duckdb"], option(help="SVD++ also runs on DuckDB.")
    ] = "spark",
    *,
    testing: Testing,
    training: Training,
    command: TableCommand,
) -> None:
    """Predict ratings by ALS or SVD++, and find each user's top items.

    --features is USER,ITEM. By default these and the rating are found by name, or are the first
    three columns.

    \b
    Examples:
      perron learn recommend ratings.csv
      perron learn recommend ratings.csv --method svd++ --recommendations -o top.csv
    """
    from perron.jobs.learn.recommend import recommend

    model = {"label": label, "method": method, "rank": rank, "reg": reg, "iterations": iterations}
    rest = {"items": items, "recommendations": recommendations, "engine": engine}
    _train(recommend, command, model | rest | asdict(testing) | asdict(training))


def predict(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A folder written by --save.")],
    command: TableCommand,
) -> None:
    """Apply a saved model.

    Its features are found by name, or are those of --features, in the model's order.

    \b
    Examples:
      perron learn predict model new-cars.csv
      perron learn predict model new-cars.csv --features 3,5 -o predictions.parquet
    """
    from functools import partial

    from perron.cli.flow import deliver
    from perron.jobs.learn.predict import predict

    deliver(_run(partial(predict, model), command, {}, model), command.output, command.records)


def _train(function: Callable[..., "Result"], command: TableCommand, own: dict[str, Any]) -> None:
    from perron.cli.flow import save, show_result
    from perron.jobs.learn.report import report_lines
    from perron.model.text import table_lines

    output = command.output
    result = save(_run(function, command, own, own["save"]), output, command.records)
    if output.format != "table":
        show_result(result, output)
        return
    print(*report_lines(result.record), sep="\n")
    if output.top is not None and not output.output:
        rows = result.to_arrow()
        print("", *table_lines(rows.column_names, rows.to_pylist()), sep="\n")


def _run(
    function: Callable[..., "Result"], command: TableCommand, own: dict[str, Any], model: str | None
) -> "Result":
    from pathlib import Path

    from perron.cli.console import note, progress_bar
    from perron.cli.flow import check_outputs, check_result_path, keywords
    from perron.model.errors import InputError
    from perron.model.text import counted

    outputs = (command.output.output, command.records.record, command.records.report)
    check_result_path(command.output.output, own.get("engine", "spark"))
    check_outputs(command.inputs, *outputs)
    for path in (str(output) for output in outputs if output):
        if model and Path(path).resolve().is_relative_to(Path(model).resolve()):
            raise InputError(f"{path} would be in the model's folder. Choose a path outside it.")
    names = command.names and [name.strip() for name in command.names.split(",")]
    given = {name: value for name, value in own.items() if value is not None}
    given |= asdict(command.layout) | keywords(command.cluster)
    with progress_bar():
        result = function(command.inputs, features=command.features, names=names or None, **given)
    skipped = result.record["graph"]["loading"].get("skipped")
    bad = f", and skipped {counted(skipped, 'bad row')}" if skipped else ""
    note(f"Read {counted(result.record['findings']['rows'], 'row')}{bad}.")
    return result
