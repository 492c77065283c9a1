from collections.abc import Sequence

from pyspark.sql import SparkSession

from pigeonhole import _node
from pigeonhole._cluster import each, ship
from pigeonhole._write import Location, Report, paths_of


def write_passages(
    spark: SparkSession, input: Location | Sequence[Location], output: Location, **options: object
) -> Report:
    """Writes the books' passages as Parquet: the reading list. The options are `parts` and `encoding`."""
    context = ship(spark)
    cores = context.defaultParallelism
    plan = _node.call("passages.plan", input=paths_of(input), output=output, options=options, cores=cores)
    job = plan["job"]
    counts = each(context, plan["shares"], lambda share: _node.call("passages.count", job=job, share=share))
    parts = _node.call("passages.layOut", job=job, counts=counts)
    each(context, parts, lambda part: _node.call("passages.write", job=job, part=part))
    return dict(_node.call("passages.finish", job=job, counts=counts))
