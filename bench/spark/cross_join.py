"""Match rules as a Spark user would write them without an index: every pair is scored."""

from pyspark.sql import functions as F

TOLERANCE = 1e-9


def cross_join(reference, batch, rules, key):
    fields = rules["fields"]
    left = _prepared(reference, fields, key, "r")
    right = _prepared(batch, fields, key, "b")
    parts = [
        F.when(_agrees(field, F.col(f"r{n}"), F.col(f"b{n}")), field["weight"]).otherwise(0)
        for n, field in enumerate(fields)
    ]
    scored = right.crossJoin(F.broadcast(left)).select("r", "b", sum(parts).cast("double").alias("score"))
    return scored.where(F.col("score") >= rules["threshold"])


def _prepared(frame, fields, key, side):
    """Each value is cleaned and split once, before the join."""

    def value(field):
        text = F.nullif(F.trim(F.regexp_replace(F.lower(field["name"]), r"\s+", " ")), F.lit(""))
        if field["comparator"] != "jaccard":
            return text
        return F.array_distinct(F.regexp_extract_all(text, F.lit(r"[\p{L}\p{N}]+"), 0))

    columns = [value(field).alias(f"{side}{n}") for n, field in enumerate(fields)]
    return frame.select(F.col(key).alias(side), *columns).localCheckpoint()


def _agrees(field, a, b):
    match field["comparator"]:
        case "exact":
            return a == b
        case "levenshtein":
            return F.levenshtein(a, b, field["max"]) >= 0
        case "jaro_winkler":
            return F.call_udf("jaro_winkler", a, b) >= field["min"] - TOLERANCE
        case "jaccard":
            shared = F.size(F.array_intersect(a, b))
            return F.try_divide(shared, F.size(a) + F.size(b) - shared) >= field["min"] - TOLERANCE
    raise ValueError(f"The cross join has no comparator {field['comparator']}.")
