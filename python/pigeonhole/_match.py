import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from pyspark.sql import DataFrame

from pigeonhole import _node
from pigeonhole._cluster import ship
from pigeonhole._rows import batches_of, schema_of, spill
from pigeonhole._write import Location

if TYPE_CHECKING:
    import pyarrow as pa

Rules = Location | Mapping[str, object]


def match(batch: DataFrame, index: Location, rules: Rules, **options: object) -> DataFrame:
    """Every pair that reaches the rules' threshold, as `reference_id`, `batch_id` and `score`.

    The options are `id`, `best`, `scan` and `version`. The version is pinned by this call.
    """
    return _pairs(batch, index, rules, options, with_fields=False)


def candidates(batch: DataFrame, index: Location, rules: Rules, **options: object) -> DataFrame:
    """As `match`, with each field of the reference's record in a column `doc_<field>`, for a scorer of one's own."""
    return _pairs(batch, index, rules, options, with_fields=True)


def _pairs(batch: DataFrame, index: Location, rules: Rules, options: object, with_fields: bool) -> DataFrame:
    ship(batch.sparkSession)
    plan = _node.call(
        "match.plan", index=index, rules=rules, options=options, names=batch.columns, withFields=with_fields
    )
    for note in plan["notes"]:
        warnings.warn(note, stacklevel=3)
    job, schema = plan["job"], schema_of(plan["columns"])

    def pair(batches: Iterable["pa.RecordBatch"]) -> Iterator["pa.RecordBatch"]:
        with _node.scratch_folder() as folder:
            partition, rows = spill(batches, folder)
            if rows:
                yield from batches_of(_node.stream("match.pairs", job=job, partition=partition), schema)

    quoted = ["`" + name.replace("`", "``") + "`" for name in plan["needed"]]
    return batch.select(quoted).mapInArrow(pair, schema)
