from typing import Annotated

from perron.cli.commands.generate import Seed, output_file, write
from perron.cli.options import option


def wikipedia(
    output: Annotated[str, output_file(".html (a page a line) or .xml (an export)")],
    pages: Annotated[int | None, option(metavar="N", help="How many.  [default: 1000]")] = None,
    size: Annotated[
        str | None,
        option("--size", metavar="SIZE", help="Or about this much text, such as 100MB or 1GB."),
    ] = None,
    seed: Seed = 0,
) -> None:
    """Write a dump for perron build wikipedia, with hubs, missing pages and links to drop.

    \b
    Examples:
      perron generate wikipedia -o pages.html.bz2
      perron generate wikipedia --size 1GB --seed 7 -o export.xml.bz2
    """
    from perron.jobs.generate.wikipedia import generate_wikipedia

    write("page", generate_wikipedia, output, pages=pages, size=size, seed=seed)
