"""Decompress a bzip2 file on every core, and do nothing with the text."""

import sys

import indexed_bzip2

from perron.engines.machine import cores

with indexed_bzip2.open(sys.argv[1], parallelization=cores()) as stream:
    while stream.read(2 << 20):
        pass
