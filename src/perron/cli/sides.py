"""For commands that name a side of a bipartite graph."""

from dataclasses import replace

from perron.cli.options import InputOptions


def naming_sides(reading: InputOptions, *sides: str | None) -> InputOptions:
    """A side is named after its column, so there is a header, even above ids that are text."""
    is_named = reading.bipartite and any(side not in (None, "src", "dst") for side in sides)
    if is_named and reading.header is None and not (reading.src and reading.dst):
        return replace(reading, header=True)
    return reading
