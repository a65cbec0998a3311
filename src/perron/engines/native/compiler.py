"""The decorators that turn plain functions on arrays into machine code.

Numba's disk cache notices edits to a kernel's own file only, so keep a kernel with its helpers.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _say_cache_is_bypassed() -> None:
    logging.getLogger("perron").warning(
        "The cache of compiled kernels is damaged, full or read-only, so they are compiled again. "
        "If that goes on, set NUMBA_CACHE_DIR to a folder with room."
    )


@cache
def _quick_cache_class() -> Any:
    """Numba's cache, but it never fails a run, and it loads machine code without first importing
    Numba's compiler, which costs half a second. These parts of Numba are private.
    """
    from numba.core.caching import FunctionCache
    from numba.core.runtime import rtsys

    load, save, flush = (
        FunctionCache._load_overload,
        FunctionCache.save_overload,
        FunctionCache.flush,
    )
    start_runtime = rtsys.initialize

    class QuickCache(FunctionCache):  # type: ignore[misc]
        def load_overload(self, signature: Any, target_context: Any) -> Any:
            try:
                start_runtime(target_context)
                return load(self, signature, target_context)
            except Exception:
                _say_cache_is_bypassed()
                with suppress(OSError):
                    flush(self)  # so that what is compiled now takes the damaged entry's place
                return None

        def save_overload(self, signature: Any, compiled: Any) -> None:
            try:
                save(self, signature, compiled)
            except Exception:
                _say_cache_is_bypassed()

    return QuickCache


class _CompileNotice(event.Listener):  # type: ignore[misc]
    given = False

    def on_start(self, started: Any) -> None:
        # This hears the user's functions too, and one made by `exec` has no module.
        module = getattr(started.data["dispatcher"].py_func, "__module__", None) or ""
        if not self.given and module.startswith("perron."):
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
        try:
            _ = compiled._cache
            compiled._cache = _quick_cache_class()(function)
        except (ImportError, AttributeError, TypeError):  # Numba has changed
            compiled = numba.njit(nogil=True, error_model="numpy", cache=True)(function)
    except (RuntimeError, OSError):  # no folder takes a cache
        _say_cache_is_bypassed()
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """A function that only kernels call, and that is folded into them."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
