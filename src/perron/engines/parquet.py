"""Write one Parquet file that Spark and pandas read as it is."""

import pyarrow as pa
import pyarrow.parquet

from perron.model.errors import InputError
from perron.model.files import StrPath


def write_batches(rows: pa.RecordBatchReader, path: StrPath) -> None:
    # Spark cannot read timestamps in nanoseconds.
    with pyarrow.parquet.ParquetWriter(path, rows.schema, coerce_timestamps="us") as file:
        for batch in rows:
            try:
                file.write_batch(batch)
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
                raise InputError(
                    f"A column cannot be stored in Parquet as it is ({error}). "
                    "Round times to microseconds, or give the column as text."
                ) from error
