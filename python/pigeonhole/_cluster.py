"""Ships the package to a cluster, and runs steps on its executors."""

import atexit
import shutil
import tempfile
from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import TypeVar
from weakref import WeakSet
from zipfile import ZipFile

from pyspark import SparkContext, TaskContext
from pyspark.sql import SparkSession

from pigeonhole import _node
from pigeonhole._errors import PigeonholeError, task_errors

Item = TypeVar("Item")
Result = TypeVar("Result")

_shipped: "WeakSet[SparkContext]" = WeakSet()


def ship(spark: SparkSession) -> SparkContext:
    """Sends this package and its task to the executors, once for each context."""
    context = spark.sparkContext
    if context in _shipped:
        return context
    node = _node.own_node()
    package = files("pigeonhole")
    if not (package / _node.TASK).is_file():
        raise PigeonholeError("usage", f'{package} lacks {_node.TASK}. Run "npm run build" in the clone.')
    # Spark serves these files for as long as executors may join.
    folder = Path(tempfile.mkdtemp(prefix="pigeonhole-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with ZipFile(folder / "pigeonhole.zip", "w") as archive:
        for module in package.iterdir():
            if module.name.endswith(".py"):
                archive.writestr(f"pigeonhole/{module.name}", module.read_bytes())
    (folder / _node.TASK).write_bytes((package / _node.TASK).read_bytes())
    context.addPyFile(str(folder / "pigeonhole.zip"))
    context.addFile(str(folder / _node.TASK))
    if str(spark.conf.get(_node.SHIP_SETTING, "false")).lower() == "true":
        context.addFile(str(shutil.copy(node, folder / _node.SHIPPED_NODE)))
    _shipped.add(context)
    return context


def each(context: SparkContext, items: Sequence[Item], task: Callable[[Item], Result]) -> list[Result]:
    """A task for each item. Gives the result of one successful attempt at each, in order."""
    with task_errors():
        return context.parallelize(items, max(1, len(items))).map(task).collect()


def partition_number() -> int:
    context = TaskContext.get()
    assert context is not None, "Only a task has a partition."
    return context.partitionId()
