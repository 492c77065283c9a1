"""Postings in SequenceFiles, on any file system that Hadoop reads. Hadoop's own classes read and write the files."""

import struct
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import Any

from pyspark import RDD, SparkContext
from pyspark.sql import SparkSession

from pigeonhole import _node
from pigeonhole._cluster import ship
from pigeonhole._errors import PigeonholeError, task_errors
from pigeonhole._write import Location, Report

_FRAME_BYTES = 1 << 20
_INT = struct.Struct(">i")
_TEXT, _BYTES = "org.apache.hadoop.io.Text", "org.apache.hadoop.io.BytesWritable"
_PLAIN_FILES = {
    "mapreduce.output.fileoutputformat.compress": "false",
    # Hadoop's usual local file system writes a checksum file beside each part.
    "fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem",
    "fs.file.impl.disable.cache": "true",
}
_WHOLE_FILES = {"mapreduce.input.fileinputformat.split.minsize": str(2**62)}


def build(spark: SparkSession, input: Location, output: Location, partitions: int, memory: int | None = None) -> Report:
    """Writes the postings of a UTF-8 file of lines as so many part files, in a folder that does not exist yet."""
    context = ship(spark)
    name = str(input)
    if _names_in(context, output) is not None:
        raise PigeonholeError("usage", f"{output} exists. Remove it, or choose a new folder.")
    lines, count = _numbered_lines(context, input)
    edges = _node.call("hadoop.edges", input=name, lines=count, partitions=partitions)

    def to_blocks(numbered: Iterable[tuple[int, bytes]]) -> Iterator[tuple[tuple[int, int], bytes]]:
        for part, own in groupby(numbered, key=lambda line: bisect_right(edges, line[0]) - 1):
            for first, block in _blocks((number, text + b"\n") for number, text in own):
                yield (part, first), block

    def invert(part: int, blocks: Iterable[tuple[object, bytes]]) -> Iterator[tuple[str, bytes]]:
        text = (block for _, block in blocks)
        for frame in _node.stream("hadoop.build", text, input=name, firstId=edges[part], memory=memory):
            fields = _fields(frame)
            yield from ((term.decode(), value) for term, value in zip(fields, fields, strict=True))

    blocks: RDD[tuple[Any, bytes]] = lines.mapPartitions(to_blocks)
    by_part = blocks.repartitionAndSortWithinPartitions(partitions, lambda key: key[0])
    try:
        with task_errors():
            by_part.mapPartitionsWithIndex(invert).saveAsHadoopFile(
                str(output), "org.apache.hadoop.mapred.SequenceFileOutputFormat", _TEXT, _BYTES, conf=_PLAIN_FILES
            )
    except Exception:
        # Only an empty folder can be removed this way.
        if _names_in(context, output) == []:
            system, path = _locate(context, output)
            system.delete(path, False)
        raise
    return {"documents": count, "partitions": partitions, "skipped": [], "decoded": []}


def search(spark: SparkSession, index: Location, collection: Location, queries: Sequence[str]) -> Report:
    """Answers postfix queries, with a task for each part. Gives `answers`, one for each query, and `warnings`."""
    context = ship(spark)
    queries = list(queries)
    found = _node.call("hadoop.parts", folder=index, names=_names_in(context, index) or [])

    def searched_part(path: str) -> RDD[Any]:
        def evaluate(records: Iterable[tuple[str, bytes]]) -> list[Any]:
            framed = ((0, _field(term.encode()) + _field(value)) for term, value in records)
            return [_node.call("hadoop.search", (block for _, block in _blocks(framed)), path=path, queries=queries)]

        input_format = "org.apache.hadoop.mapreduce.lib.input.SequenceFileInputFormat"
        records: RDD[tuple[str, bytes]] = context.newAPIHadoopFile(path, input_format, _TEXT, _BYTES, conf=_WHOLE_FILES)
        return records.mapPartitions(evaluate)

    with task_errors():
        searched = context.union([searched_part(f"{index}/{part}") for part in found["parts"]]).collect()
    lines, count = _numbered_lines(context, collection)
    answers = _node.call("hadoop.answer", queries=queries, searched=searched, collection=collection, lines=count)
    shown = {number for answer in answers for number in answer.get("first", [])}
    texts = lines.filter(lambda line: line[0] in shown).collectAsMap()
    for answer in answers:
        if "first" in answer:
            answer["hits"] = [
                {"id": str(n), "score": 0, "doc": {"text": texts[n].decode()}} for n in answer.pop("first")
            ]
    return {"answers": answers, "warnings": found["warnings"]}


def _numbered_lines(context: SparkContext, path: Location) -> tuple[RDD[tuple[int, bytes]], int]:
    system, located = _locate(context, path)
    if not system.isFile(located):
        raise PigeonholeError("input", f"{path} does not exist, or is not a file.")
    lines: RDD[Any] = context.textFile(str(path), context.defaultParallelism, use_unicode=False)
    starts = list(accumulate(lines.mapPartitions(lambda part: [sum(1 for _ in part)]).collect(), initial=0))
    return lines.mapPartitionsWithIndex(lambda number, part: enumerate(part, starts[number])), starts[-1]


def _locate(context: SparkContext, location: Location) -> tuple[Any, Any]:
    """Hadoop's file system and path, which PySpark offers only through its JVM."""
    jvm: Any = context._jvm
    path = jvm.org.apache.hadoop.fs.Path(str(location))
    return path.getFileSystem(context._jsc.hadoopConfiguration()), path


def _names_in(context: SparkContext, folder: Location) -> list[str] | None:
    system, path = _locate(context, folder)
    return [status.getPath().getName() for status in system.listStatus(path)] if system.exists(path) else None


def _blocks(numbered: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
    """Joins pieces into blocks, each with the number of its first piece."""
    first, block = 0, bytearray()
    for number, piece in numbered:
        if not block:
            first = number
        block += piece
        if len(block) >= _FRAME_BYTES:
            yield first, bytes(block)
            block.clear()
    if block:
        yield first, bytes(block)


def _field(value: bytes) -> bytes:
    return _INT.pack(len(value)) + value


def _fields(frame: bytes) -> Iterator[bytes]:
    end = 0
    while end < len(frame):
        start = end + _INT.size
        end = start + _INT.unpack_from(frame, end)[0]
        yield frame[start:end]
