from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, cast

from perron.cli.console import note
from perron.cli.options import Conf, InputOptions, Partitions, option
from perron.model.text import printable, table_lines


def experiment(
    reading: InputOptions,
    output: Annotated[Path, option("-o", "--output", metavar="DIR", help="A new folder to write.")],
    partitioning: Annotated[
        list[str] | None,
        option(
            metavar="NAME",
            help="Repeatable, or separated by commas; the first is the baseline. "
            "Default: none, source, destination, grid, blocks.",
        ),
    ] = None,
    master: Annotated[
        list[str] | None, option(metavar="URL", help="Spark master. Repeatable. Default: local.")
    ] = None,
    repeats: Annotated[int, option(metavar="N", help="Timed runs of each; a verdict needs 4.")] = 5,
    iterations: Annotated[int, option(metavar="N", help="Of PageRank, in each run.")] = 10,
    partitions: Partitions = None,
    conf: Conf = None,
    temp_dir: Annotated[Path | None, option(metavar="DIR", help="For scratch files.")] = None,
) -> None:
    """Compare Spark partitionings on PageRank, with a verdict.

    \b
    Examples:
      perron experiment edges.csv -o trial
      perron experiment edges.csv --partitioning none --partitioning source -o trial
      perron experiment edges.csv --partitioning blocks --master local --master 'local[4]' -o size
    """
    from perron.cli.flow import parse_conf
    from perron.jobs import experiment as job
    from perron.reports import comparison
    from perron.reports.runs import title_of

    names = [name.strip() for given in partitioning or () for name in given.split(",")]
    records = job.experiment(
        output=output,
        partitionings=cast(Any, names) or job.PARTITIONINGS,
        masters=master or (),
        repeats=repeats,
        iterations=iterations,
        partitions=partitions,
        conf=parse_conf(conf),
        temp_dir=temp_dir,
        **asdict(reading),
    )
    rows = comparison.rows(records)
    print(f"{printable(title_of(records))}: the ranks of all runs agree.")
    print(*comparison.verdict(records), "", sep="\n")
    print(*table_lines(list(rows[0]), rows), "", comparison.RULE, sep="\n")
    note(f"Wrote report.html, metrics.csv, records and plans to {output}.")
