"""The errors and the warning that Perron raises."""

import importlib
import warnings
from types import ModuleType


class PerronError(Exception):
    """Perron could not do what was asked. The message gives the cause and the remedy."""


class InputError(PerronError):
    """The input or an argument is at fault."""


class PerronWarning(UserWarning):
    """The run went on, but its result may not be what was meant."""


def warn(message: str) -> None:
    warnings.warn(message, PerronWarning, stacklevel=3)


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise PerronError(
            f"{purpose} needs the '{extra}' extra ({error}). "
            f"In Perron's source folder, run: pip install '.[{extra}]'"
        ) from error
