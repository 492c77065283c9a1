"""Pigeonhole on Apache Spark. Spark schedules the tasks, and each one runs the engine in a Node process."""

from pigeonhole._errors import PigeonholeError
from pigeonhole._match import candidates, match
from pigeonhole._passages import write_passages
from pigeonhole._search import count, search
from pigeonhole._source import register
from pigeonhole._write import add, build, write

__all__ = [
    "PigeonholeError",
    "add",
    "build",
    "candidates",
    "count",
    "match",
    "register",
    "search",
    "write",
    "write_passages",
]
