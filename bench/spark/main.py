"""Times Pigeonhole on Spark beside plain Spark and a local build: npm run bench:spark -- [books|corpus|match]..."""

import argparse
import gzip
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pyspark
from cross_join import cross_join
from pyspark.sql import SparkSession
from pyspark.sql.types import DoubleType

import pigeonhole

HERE = Path(__file__).resolve().parent
CLONE = HERE.parents[1]
SHARED = CLONE.parent / "shared"
DATA = SHARED / "data"
CLI = CLONE / os.getenv("PIGEONHOLE_DIST", "dist") / "cli.js"


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def output_of(*command):
    return json.loads(subprocess.run([*map(str, command)], check=True, stdout=subprocess.PIPE).stdout)


def start_spark(cores, classes):
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraClassPath": str(classes),
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
    }
    return SparkSession.builder.master(f"local[{cores}]").config(map=settings).getOrCreate()


def books(spark, folder, options):
    """Both sides start cold: only the making of the session is set aside."""
    input = DATA / "gutenberg/books"
    ours, report = timed(lambda: pigeonhole.build(spark, input, folder / "books", shards=4))
    plain = output_of(sys.executable, SHARED / "tools/spark_baseline.py", input, folder / "plain", options.cores)
    assert report["documents"] == plain["passages"]
    theirs = plain["buildSeconds"] - plain["stageSeconds"]["startup"]
    print(f"books: {ours:.2f} s; plain PySpark {theirs:.1f} s; {theirs / ours:.1f}x (target 4x)")


def corpus(spark, folder, options):
    input, schema = folder / "corpus.jsonl", DATA / "bench/schema.json"
    text = gzip.decompress((DATA / "bench/prose.jsonl.gz").read_bytes())
    with input.open("wb") as file:
        for copy in range(options.copies):
            file.write(text.replace(b'{"id": "', b'{"id": "%d-' % copy))
    frame = spark.read.schema("id string, source string, chars long, text string").json(str(input))
    ways = {
        "local": lambda index: output_of(
            "node", CLI, "build", input, "--index", index, "--schema", schema, "--threads", options.cores, "--json"
        ),
        "Spark, files": lambda index: pigeonhole.build(spark, input, index, schema=schema),
        "Spark, DataFrame": lambda index: pigeonhole.write(frame, index, "overwrite", schema=schema),
    }
    seconds = {}
    for name, way in ways.items():
        with TemporaryDirectory(dir=folder) as index:
            seconds[name], report = timed(lambda: way(index))  # noqa: B023
        assert report["documents"] == options.copies * text.count(b"\n")
        rate = f"{input.stat().st_size / 1e6 / seconds[name]:.0f} MB/s, {seconds['local'] / seconds[name]:.0%} of local"
        print(f"corpus x{options.copies}, {name}: {seconds[name]:.1f} s, {rate}")
    print("(target: 60% for files)")


def match(spark, folder, options):
    """Both sides read cached rows, and first run on a few of them, which starts Spark's workers and compilers."""
    febrl, index = DATA / "match/febrl", folder / "people"
    rules = json.loads((febrl / "rules.json").read_text())
    reference, batch = (
        spark.read.csv(str(febrl / name), header=True, ignoreLeadingWhiteSpace=True)
        .repartition(options.cores)
        .localCheckpoint()
        for name in ["dataset4a.csv", "dataset4b.csv"]
    )
    pigeonhole.build(spark, febrl / "dataset4a.csv", index, id="rec_id", rules=rules)
    spark.udf.registerJavaFunction("jaro_winkler", "JaroWinkler", DoubleType())

    def pairs(way):
        way(batch.sample(0.02, seed=1)).collect()
        return timed(lambda: sorted(map(tuple, way(batch).collect())))

    ours, found = pairs(lambda rows: pigeonhole.match(rows, index, rules))
    theirs, expected = pairs(lambda rows: cross_join(reference, rows, rules, "rec_id"))
    assert found == expected
    print(f"match: {len(found)} pairs in {ours:.2f} s; cross join {theirs:.1f} s; {theirs / ours:.0f}x (target 20x)")


def main():
    parts = {"books": books, "corpus": corpus, "match": match}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--copies", type=int, default=10, help="of the bench corpus")
    options = parser.parse_args()
    chosen = [parts[name] for name in options.parts]
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    with TemporaryDirectory() as folder:
        if match in chosen:
            jars = Path(pyspark.__file__).with_name("jars") / "*"
            subprocess.run(["javac", "-proc:none", "-cp", jars, "-d", folder, HERE / "JaroWinkler.java"], check=True)
        with start_spark(options.cores, folder) as spark:
            for part in chosen:
                part(spark, Path(folder), options)


if __name__ == "__main__":
    main()
