"""The decorators that turn plain functions on arrays into machine code.

Numba's disk cache notices edits to a kernel's own file only, so keep a kernel with its helpers.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


class _QuickCache(caching.FunctionCache):  # type: ignore[misc]
    """Loads machine code without first importing Numba's compiler, which costs half a second."""

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, target_context)
        return None


class _CompileNotice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"].py_func.__module__.startswith("perron."):
            self.given = True
            logging.getLogger("perron").info(
                "Compiling kernels for this machine. It takes a few seconds, once."
            )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Kernels release the GIL, so threads run them."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    try:
        compiled._cache = _QuickCache(function)
    except RuntimeError:
        logging.getLogger("perron").debug("No writable cache folder; set NUMBA_CACHE_DIR.")
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """A function that only kernels call, and that is folded into them."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
