from dataclasses import asdict
from typing import Annotated, Literal

from perron.cli.commands.learn import TableCommand, Testing, Training, train, tuned
from perron.cli.options import option
from perron.engines.settings import EngineName


def recommend(
    label: Annotated[str | None, option(metavar="COL", help="The rating.")] = None,
    method: Annotated[Literal["als", "svd++"], option(help="How to factorise.")] = "als",
    rank: Annotated[list[int] | None, tuned("N", "Number of factors. Default: 10.")] = None,
    reg: Annotated[list[float] | None, tuned("X", "Strength of the penalty. Default: 0.1.")] = None,
    iterations: Annotated[
        int | None, option(metavar="N", help="Default: 10 for ALS, 20 for SVD++.")
    ] = None,
    items: Annotated[int, option(metavar="N", help="Top items for each user.")] = 5,
    recommendations: Annotated[
        bool, option("--recommendations", help="Give every user's top items as the rows.")
    ] = False,
    engine: Annotated[
        EngineName, option(help="native and duckdb: SVD++ on this machine, without Java.")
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
    train(recommend, command, training, **model, **rest, **asdict(testing))
