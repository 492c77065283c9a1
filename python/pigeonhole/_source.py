"""The `pigeonhole` format of `spark.read` and `DataFrame.write`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from pyspark.sql import SparkSession
from pyspark.sql.datasource import (
    DataSource,
    DataSourceArrowWriter,
    DataSourceReader,
    InputPartition,
    WriterCommitMessage,
)
from pyspark.sql.types import StructType

from pigeonhole import _node
from pigeonhole._cluster import partition_number, ship
from pigeonhole._errors import PigeonholeError
from pigeonhole._rows import batches_of, schema_of
from pigeonhole._write import commit, discard, plan_rows, write_rows

if TYPE_CHECKING:
    import pyarrow as pa


def register(spark: SparkSession) -> None:
    """Makes the format `pigeonhole` known to a session."""
    ship(spark)
    spark.dataSource.register(Source)


class Source(DataSource):
    @classmethod
    def name(cls) -> str:
        return "pigeonhole"

    @cached_property
    def _plan(self) -> Any:
        """Pins the version. Spark asks for the schema at `load`, and keeps this object as it is after that."""
        options = dict(self.options)
        return _node.call("read.plan", index=options.pop("path", None), options=options)

    def schema(self) -> StructType:
        return schema_of(self._plan["columns"])

    def reader(self, schema: StructType) -> "Reader":
        if schema != self.schema():
            raise PigeonholeError("usage", 'An index has its own schema. Choose its columns with the option "fields".')
        return Reader(self._plan["job"], self._plan["splits"], schema)

    def writer(self, schema: StructType, overwrite: bool) -> "Writer":
        options = dict(self.options)
        plan = plan_rows(schema, options.pop("path", None), overwrite, options)
        if plan["isNumbered"]:
            raise PigeonholeError(
                "usage",
                'The rows have no id, and a data source cannot count them beforehand. Name a column as "id", '
                "or call pigeonhole.write(df, index, mode), which numbers them.",
            )
        return Writer(plan["job"])


@dataclass
class Reader(DataSourceReader):
    """It takes no pushed filters: Spark 4.1 keeps them for later queries on the DataFrame, which then lose rows."""

    job: str
    splits: int
    schema: StructType

    def partitions(self) -> list[InputPartition]:
        return [InputPartition(split) for split in range(self.splits)]

    def read(self, partition: InputPartition | None) -> Iterator["pa.RecordBatch"]:
        # Spark makes one task even for an index with no splits.
        if partition is not None:
            yield from batches_of(_node.stream("read.hits", job=self.job, split=partition.value), self.schema)


@dataclass
class Written(WriterCommitMessage):
    partition: int
    result: str


@dataclass
class Writer(DataSourceArrowWriter):
    job: str

    def write(self, iterator: Iterator["pa.RecordBatch"]) -> Written:
        return Written(partition_number(), write_rows(self.job, iterator))

    def commit(self, messages: list[WriterCommitMessage | None]) -> None:
        ordered = sorted(cast("list[Written]", messages), key=lambda written: written.partition)
        commit(self.job, [written.result for written in ordered])

    def abort(self, messages: list[WriterCommitMessage | None]) -> None:
        # With every message there, it was `commit` that failed. That alone knows whether the version may have landed.
        if None in messages:
            discard(self.job, [written.result for written in messages if isinstance(written, Written)])
