"""A DataFrame's rows, to and from the engine. Both ways they travel as Parquet. Only these paths need pyarrow."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyspark.sql import types

from pigeonhole._cluster import partition_number

if TYPE_CHECKING:
    import pyarrow as pa

_TYPES = {
    "text": types.StringType(),
    "keyword": types.StringType(),
    "long": types.LongType(),
    "double": types.DoubleType(),
    "boolean": types.BooleanType(),
    "date": types.TimestampType(),
}


def schema_of(columns: Iterable[dict[str, Any]]) -> types.StructType:
    schema = types.StructType()
    for column in columns:
        single = _TYPES[column["type"]]
        schema.add(column["name"], types.ArrayType(single) if column.get("list") else single)
    return schema


def batches_of(frames: Iterable[bytes], schema: types.StructType) -> Iterator["pa.RecordBatch"]:
    import pyarrow as pa
    from pyarrow import parquet
    from pyspark.sql.pandas.types import to_arrow_schema

    wanted = to_arrow_schema(schema)
    for frame in frames:
        table = parquet.ParquetFile(pa.BufferReader(frame)).read(use_threads=False)
        yield from table.rename_columns(wanted.names).cast(wanted).to_batches()


def spill(batches: Iterable["pa.RecordBatch"], folder: str) -> tuple[dict[str, Any], int]:
    """Saves a partition as plain Parquet, which the engine reads as it reads any input. Also counts its rows."""
    from pyarrow import parquet

    path = str(Path(folder, "partition.parquet"))
    writer = None
    rows = 0
    for batch in batches:
        if writer is None:
            writer = parquet.ParquetWriter(
                path, batch.schema, compression="none", use_dictionary=False, write_statistics=False
            )
        writer.write_batch(batch)
        rows += batch.num_rows
    if writer is not None:
        writer.close()
    return {"file": path, "number": partition_number()}, rows
