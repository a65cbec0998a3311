import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from perron.cli.console import note
from perron.cli.options import option
from perron.model.files import check_target


def diagnose(
    source: Annotated[
        str,
        typer.Argument(
            metavar="LOG_OR_URL",
            help="An event log (file, rolling folder or zip), or the URL of a Spark UI.",
        ),
    ],
    format: Annotated[
        Literal["table", "json"], option(help="A summary, or every total and finding as JSON.")
    ] = "table",
    report: Annotated[
        Path | None,
        option(metavar="FILE.html", dir_okay=False, help="Write a page with a stage timeline."),
    ] = None,
    timeout: Annotated[
        float, option(metavar="SECONDS", help="How long to wait for each answer of a server.")
    ] = 30.0,
) -> None:
    """Say why a Spark application was slow or failed.

    Reads any application's event log, or asks a live UI or History Server. Needs no Java.

    \b
    Examples:
      perron diagnose spark-events/eventlog_v2_app-20260101120000-0001
      perron diagnose http://localhost:4040 --report diagnosis.html
      perron diagnose http://history:18080/history/app-20260101120000-0001 --format json
    """
    import msgspec

    from perron import diagnosis

    if report is not None:
        check_target(report, [source])
    result = diagnosis.diagnose(source, timeout=timeout)
    if report is not None:
        result.report(report)
        note(f"Wrote {report}.")
    if format == "table":
        print(result)
        return
    if result.incomplete:
        note(" ".join(["warning: The totals are incomplete.", *result.notes]))
    # json escapes control codes in the log's text, but is slow to indent thousands of stages.
    print(msgspec.json.format(json.dumps(result.to_dict()), indent=1))
