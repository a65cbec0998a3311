"""Perron's command line with no room for Leiden's kernel, so that SQL finds every level."""

import runpy

from perron.algorithms.leiden import tables

tables.KERNEL_BYTES = 0
runpy.run_module("perron", run_name="__main__")
