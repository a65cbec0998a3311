"""GML."""

from perron.io.formats.documents import read_document
from perron.io.inputs import Input
from perron.io.options import ReadOptions, Wanted
from perron.io.sources import LocalFile


def read(file: LocalFile, wanted: Wanted, options: ReadOptions) -> tuple[Input, Input]:
    return read_document(file, "gml", wanted, options)
