from dataclasses import asdict
from typing import Annotated

import typer

from perron.cli.console import note, progress_bar
from perron.cli.job_options import FOLDER, Adjacency, Engine
from perron.cli.options import ClusterOptions, LayoutOptions, RecordOptions, option


def proximity(
    records: RecordOptions,
    layout: LayoutOptions,
    cluster: ClusterOptions,
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT",
            help="Positions as CSV, Parquet or JSON: files, globs, folders or -.",
        ),
    ],
    output: Annotated[str, FOLDER],
    cell: Annotated[float, option(metavar="DEGREES", help="The side of a cell.")] = 2,
    window: Annotated[float, option(metavar="SECONDS", help="The length of a window.")] = 300,
    id: Annotated[
        str | None,
        option("--id", metavar="COL", help="By name or position from 1. Default: icao24 or id."),
    ] = None,
    time: Annotated[
        str | None, option("--time", metavar="COL", help="Default: time or timestamp.")
    ] = None,
    lat: Annotated[
        str | None, option("--lat", metavar="COL", help="Default: lat or latitude.")
    ] = None,
    lon: Annotated[
        str | None, option("--lon", metavar="COL", help="Default: lon or longitude.")
    ] = None,
    directed: Annotated[
        bool,
        option("--directed", help="From the smaller id to the larger. Ranks then follow the ids."),
    ] = False,
    max_pairs: Annotated[
        int, option(metavar="N", help="Refuse a larger join, and name the most crowded cell.")
    ] = 500_000_000,
    max_age: Annotated[
        float | None,
        option(metavar="SECONDS", help="Leave out rows this long after their lastcontact."),
    ] = None,
    adjacency: Adjacency = None,
    engine: Engine = "native",
) -> None:
    """Join aircraft, ships or phones that were in the same cell during the same window.

    \b
    Examples:
      perron build proximity 'states_*.csv.gz' -o traffic --report traffic.html
      perron pagerank traffic --top 100
      perron build proximity ais.csv --id MMSI --time BaseDateTime --cell 0.1 -o ships
    """
    from perron.cli import flow

    flow.check_outputs(inputs, output, adjacency, records.record, records.report)
    if engine != "spark":
        flow.keep_arrow_from_importing_pandas()
    from perron.builders.proximity import build_proximity

    with progress_bar():
        record = build_proximity(
            inputs,
            output,
            cell=cell,
            window=window,
            id=id,
            time=time,
            lat=lat,
            lon=lon,
            directed=directed,
            max_pairs=max_pairs,
            max_age=max_age,
            adjacency=adjacency,
            engine=engine,
            **asdict(layout),
            **flow.keywords(cluster),
        )
    for sentence in record["summary"]:
        note(sentence)
    flow.write_records(record, records)
    note(f"Wrote the graph folder {output}.")
