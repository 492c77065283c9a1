"""Runs one step of the engine in a Node process. src/spark/frames.ts describes what passes between the two."""

import datetime
import json
import os
import platform
import re
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Generator, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, cast

from pyspark import SparkFiles

from pigeonhole._errors import PigeonholeError

TASK = "pigeonhole-task.mjs"
SHIPPED_NODE = "pigeonhole-node"
SHIP_SETTING = "spark.pigeonhole.shipNode"

_OLDEST_NODE = (20, 12)
_JSON, _DATA, _END = range(3)
_HEAD = struct.Struct("<BI")


def call(step: str, data: Iterable[bytes] | None = None, /, **request: object) -> Any:
    """The result of a step that sends no data."""
    try:
        next(stream(step, data, **request))
    except StopIteration as end:
        return end.value
    raise AssertionError(f"{step} sent data.")


def stream(step: str, data: Iterable[bytes] | None = None, /, **request: object) -> Generator[bytes, None, Any]:
    """Yields what a step sends, once it has taken all of `data`. A process that ends without a result is an error."""
    message = json.dumps({"step": step, "request": request, "hasInput": data is not None}, default=_spelled)
    with (
        scratch_folder() as scratch,
        Path(scratch, "stderr").open("w+b") as stderr,
        subprocess.Popen(
            [_executor_node(), SparkFiles.get(TASK)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env={**os.environ, "TMPDIR": scratch},
        ) as node,
    ):
        stdin, stdout = cast("IO[bytes]", node.stdin), cast("IO[bytes]", node.stdout)
        try:
            # A step that fails stops reading, and its reply says why.
            with suppress(BrokenPipeError):
                _send(stdin, _JSON, message.encode())
                for payload in data or ():
                    _send(stdin, _DATA, payload)
                _send(stdin, _END, b"")
                stdin.flush()
            while frame := _receive(stdout):
                kind, payload = frame
                if kind == _JSON:
                    return _result(json.loads(payload))
                yield payload
            status = node.wait()
            stderr.seek(0)
            said = stderr.read()[-2000:].decode(errors="replace")
            raise RuntimeError(f"Node ended with status {status} during {step}. {said}")
        finally:
            node.kill()
            with suppress(BrokenPipeError):
                stdin.close()


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """On a disk that Spark spills to, and clears even after a killed task."""
    return tempfile.TemporaryDirectory(
        prefix="pigeonhole-", dir=os.getenv("SPARK_LOCAL_DIRS", "").split(",")[0] or None
    )


def own_node() -> str:
    """The Node that this machine has."""
    return _checked(os.getenv("PIGEONHOLE_NODE") or "node")


def _executor_node() -> str:
    shipped = SparkFiles.get(SHIPPED_NODE)
    return _checked(shipped) if Path(shipped).exists() else own_node()


@cache
def _checked(name: str) -> str:
    path = shutil.which(name)
    problem = f'"{name}" is not there'
    if path is not None:
        try:
            said = subprocess.run([path, "--version"], capture_output=True, text=True, errors="replace").stdout
        except OSError:
            said = ""
        version = re.match(r"v(\d+)\.(\d+)\S*", said)
        if version and (int(version[1]), int(version[2])) >= _OLDEST_NODE:
            return path
        problem = f"{path} is {version[0]}" if version else f"{path} does not run as Node does"
    raise PigeonholeError(
        "usage",
        f"Pigeonhole needs Node {_OLDEST_NODE[0]}.{_OLDEST_NODE[1]} or later, and on {platform.node()} {problem}. "
        f"Install it, name it in PIGEONHOLE_NODE, or send the driver's to the executors with {SHIP_SETTING}=true.",
    )


def _spelled(value: object) -> str:
    if isinstance(value, os.PathLike):
        return str(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    raise PigeonholeError("usage", f"An option cannot hold a {type(value).__name__}. Use what JSON can hold.")


def _send(stdin: IO[bytes], kind: int, payload: bytes) -> None:
    stdin.write(_HEAD.pack(kind, len(payload)))
    stdin.write(payload)


def _receive(stdout: IO[bytes]) -> tuple[int, bytes] | None:
    head = stdout.read(_HEAD.size)
    if len(head) < _HEAD.size:
        return None
    kind, length = _HEAD.unpack(head)
    payload = stdout.read(length)
    return (kind, payload) if len(payload) == length else None


def _result(reply: dict[str, Any]) -> Any:
    if "error" in reply:
        raise PigeonholeError(reply["code"], reply["error"], reply.get("report"))
    return reply.get("result")
