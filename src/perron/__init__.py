"""Graph analytics from raw files to proven rankings, on one machine or on Apache Spark."""

from perron.model.errors import InputError, PerronError, PerronWarning
from perron.model.version import __version__

__all__ = ["InputError", "PerronError", "PerronWarning", "__version__"]
