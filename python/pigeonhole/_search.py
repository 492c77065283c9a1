import re
from collections.abc import Mapping

from pyspark.sql import SparkSession

from pigeonhole import _node
from pigeonhole._cluster import each, ship
from pigeonhole._write import Location, Report


def search(
    spark: SparkSession,
    index: Location,
    query: str | Mapping[str, object] | None = None,
    *,
    version: int | None = None,
    **options: object,
) -> Report:
    """Counts, ranks and aggregates on the executors, and merges their results on the driver.

    The options and the result are those of the library's `search`; `search_after` and `searchAfter` are the same.
    """
    context = ship(spark)
    request = {re.sub("_(.)", lambda found: found[1].upper(), name): value for name, value in options.items()}
    if query is not None:
        request["query"] = query
    plan = _node.call("search.plan", index=index, version=version, request=request, cores=context.defaultParallelism)
    job = plan["job"]
    found = each(context, plan["shares"], lambda share: _node.call("search.find", job=job, share=share))
    return dict(_node.call("search.merge", job=job, found=found))


def count(
    spark: SparkSession,
    index: Location,
    query: str | Mapping[str, object] | None = None,
    *,
    version: int | None = None,
    **options: object,
) -> int:
    """The number of hits. Unlike a DataFrame's `count`, it reads no document."""
    return int(search(spark, index, query, version=version, top=0, **options)["total"])
