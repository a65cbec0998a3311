from typing import Annotated

import typer

from perron.cli.console import note, progress_bar
from perron.cli.job_options import FOLDER, Adjacency, Engine
from perron.cli.options import ClusterOptions, RecordOptions, option
from perron.model.errors import InputError
from perron.model.text import printable


def wikipedia(
    records: RecordOptions,
    cluster: ClusterOptions,
    inputs: Annotated[
        list[str],
        typer.Argument(
            metavar="INPUT",
            help="XML exports or static HTML dumps, plain or compressed: files, globs or folders.",
        ),
    ],
    output: Annotated[str | None, FOLDER] = None,
    adjacency: Adjacency = None,
    preview: Annotated[
        int | None,
        option(metavar="N", min=1, help="Print the first N pages' links, kept and dropped."),
    ] = None,
    engine: Engine = "native",
) -> None:
    """Turn a Wikipedia dump into a graph of articles and their links.

    \b
    Examples:
      perron build wikipedia enwiki-latest-pages-articles.xml.bz2 --preview 3
      perron build wikipedia enwiki-latest-pages-articles.xml.bz2 -o wiki
      perron pagerank wiki --top 100
    """
    from perron.builders.wikipedia import build_wikipedia
    from perron.builders.wikipedia.preview import preview_lines
    from perron.builders.wikipedia.problems import problem_lines
    from perron.cli import flow

    if not output and (not preview or adjacency or records.record or records.report):
        raise InputError("Give -o DIR, the graph folder to write, or only --preview N.")
    if output and preview and "-" in inputs:
        raise InputError("Standard input can be read only once. Give -o or --preview.")
    flow.check_outputs(inputs, output, adjacency, records.record, records.report)
    for line in preview_lines(inputs, preview) if preview else ():
        print(printable(line))
    if not output:
        return
    if engine != "spark":
        flow.keep_arrow_from_importing_pandas()
    with progress_bar():
        record = build_wikipedia(
            inputs, output, adjacency=adjacency, engine=engine, **flow.keywords(cluster)
        )
    for line in [*record["summary"], *(f"  {line}" for line in problem_lines(record))]:
        note(line)
    flow.write_records(record, records)
    note(f"Wrote the graph folder {output}.")
