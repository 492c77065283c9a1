"""Writes an index: tasks write splits straight to storage, and the driver audits them and makes one commit."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Literal

from pyspark import AccumulatorParam, SparkContext
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from pigeonhole import _node
from pigeonhole._cluster import each, partition_number, ship
from pigeonhole._errors import PigeonholeError, task_errors
from pigeonhole._rows import spill

if TYPE_CHECKING:
    import pyarrow as pa

Location = str | os.PathLike[str]
Report = dict[str, Any]


def build(spark: SparkSession, input: Location | Sequence[Location], index: Location, **options: object) -> Report:
    """Publishes a new version that holds just these files, which the executors read themselves.

    The options and the report are those of the library's `build`; `allow_shrink` and `allowShrink` are the same.
    """
    return _write_files(spark, input, index, True, options)


def add(spark: SparkSession, input: Location | Sequence[Location], index: Location, **options: object) -> Report:
    """As `build`, but appends. A known id is replaced, and the index is created if there is none."""
    return _write_files(spark, input, index, False, options)


def write(frame: DataFrame, index: Location, mode: Literal["append", "overwrite"], **options: object) -> Report:
    """As `frame.write.format("pigeonhole")`, but it returns the report, and can number rows that have no id."""
    import pyarrow as pa

    if mode not in ("append", "overwrite"):
        raise PigeonholeError("usage", f'The mode must be "append" or "overwrite", not "{mode}".')
    context = ship(frame.sparkSession)
    plan = plan_rows(frame.schema, index, mode == "overwrite", options)
    job = plan["job"]

    def on_partitions(task: Callable[[Iterable[pa.RecordBatch]], str]) -> list[str]:
        def mapped(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            yield pa.record_batch({"number": [partition_number()], "result": [task(batches)]})

        with task_errors():
            return [row.result for row in sorted(frame.mapInArrow(mapped, "number long, result string").collect())]

    counts: dict[int, int] | None = None
    if plan["isNumbered"]:
        counted = on_partitions(lambda batches: f"{partition_number()} {sum(b.num_rows for b in batches)}")
        counts = {int(number): int(rows) for number, rows in map(str.split, counted)}
    return _publish(context, plan, lambda keep: on_partitions(lambda batches: keep(write_rows(job, batches, counts))))


def plan_rows(schema: StructType, index: Location | None, overwrites: bool, options: Mapping[str, object]) -> Any:
    columns = schema.jsonValue()
    return _node.call("plan.forRows", index=index, overwrites=overwrites, options=dict(options), columns=columns)


def write_rows(job: str, batches: Iterable["pa.RecordBatch"], counts: Mapping[int, int] | None = None) -> str:
    """Writes one partition's splits. The result is empty if it has no rows."""
    with _node.scratch_folder() as folder:
        partition, rows = spill(batches, folder)
        if counts is not None and counts.get(partition["number"], 0) != rows:
            raise PigeonholeError(
                "input", "The DataFrame's partitions changed after they were counted. Give it an id, or checkpoint it."
            )
        before = sum(count for number, count in (counts or {}).items() if number < partition["number"])
        return str(_node.call("write.rows", job=job, partition=partition, before=before)) if rows else ""


def paths_of(input: Location | Sequence[Location]) -> list[Location]:
    return [input] if isinstance(input, str | os.PathLike) else list(input)


def _write_files(
    spark: SparkSession, input: Location | Sequence[Location], index: Location, overwrites: bool, options: object
) -> Report:
    context = ship(spark)
    request = {"index": index, "overwrites": overwrites, "options": options, "cores": context.defaultParallelism}
    plan = _node.call("plan.forFiles", input=paths_of(input), **request)
    job, shares = plan["job"], plan["shares"]
    try:
        return _write_shares(context, plan, shares)
    except PigeonholeError as error:
        if error.code != "input" or not plan["isGuess"]:
            raise
        # The schema came from a sample. If the whole input suggests another, that may be all that was wrong.
        better = None
        with suppress(PigeonholeError):
            surveys = each(context, shares, lambda share: _node.call("write.survey", job=job, share=share))
            better = _node.call("plan.again", job=job, share=shares[0], surveys=surveys)
        if better is None:
            raise
    return _write_shares(context, better, shares)


def _write_shares(context: SparkContext, plan: Mapping[str, Any], shares: list[str]) -> Report:
    job = plan["job"]
    counts = [0] * len(shares)
    if plan["isNumbered"] and len(shares) > 1:
        counts = each(context, shares, lambda share: _node.call("write.count", job=job, share=share))
    tasks = list(zip(shares, accumulate(counts, initial=0), strict=False))
    return _publish(
        context,
        plan,
        lambda keep: each(context, tasks, lambda t: keep(_node.call("write.files", job=job, share=t[0], before=t[1]))),
    )


class _Lists(AccumulatorParam[list[str]]):
    def zero(self, value: list[str]) -> list[str]:
        return []

    def addInPlace(self, value1: list[str], value2: list[str]) -> list[str]:
        value1.extend(value2)
        return value1


def _publish(
    context: SparkContext, plan: Mapping[str, Any], run: Callable[[Callable[[str], str]], list[str]]
) -> Report:
    """Commits what `run` returns. Its tasks pass each result through the given function, for clearing up a failure."""
    job = plan["job"]
    finished = context.accumulator(list[str](), _Lists())

    def keep(result: str) -> str:
        finished.add([result])
        return result

    try:
        results = [result for result in run(keep) if result]
        groups = _node.call("publish.groups", job=job, results=results) if plan["isSharded"] else []
        tasks = min(len(groups), context.defaultParallelism)
        shares = [groups[first::tasks] for first in range(tasks)]
        merged = each(context, shares, lambda share: _node.call("merge.join", job=job, groups=share)) if shares else []
    except BaseException:
        discard(job, finished.value)
        raise
    return commit(job, results, merged)


def commit(job: str, results: Iterable[str], merged: Sequence[str] = ()) -> Report:
    return dict(_node.call("publish.commit", job=job, results=[result for result in results if result], merged=merged))


def discard(job: str, results: Iterable[str]) -> None:
    """What cannot be removed now is left to vacuum."""
    with suppress(Exception):
        _node.call("publish.discard", job=job, results=[result for result in results if result])
