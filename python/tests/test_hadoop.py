import gzip
import hashlib
import json
import subprocess
from pathlib import Path

import pyspark
import pytest
from support import SHARED, command

from pigeonhole import PigeonholeError, hadoop

DATA = SHARED / "data/hadoop"
EXPECTED = json.loads((DATA / "shakespeare-expected.json").read_text())


def without_markers(folder):
    parts = [part.read_bytes() for part in sorted(folder.glob("part-*"))]
    return [part.replace(part[71:87], bytes(16)) for part in parts]


def test_hadoop_reads_our_parts(tmp_path):
    command("hadoop", "build", "--input", DATA / "Shakespeare.txt.gz", "--output", tmp_path, "--partitions", 1)
    jars = Path(pyspark.__file__).with_name("jars") / "*"
    read = subprocess.run(["java", "-cp", jars, SHARED / "tools/ReadParts.java", tmp_path], capture_output=True)
    assert hashlib.sha256(read.stdout).hexdigest() == EXPECTED["onePartition"]["readPartsOutputSha256"], read.stderr


def test_spark_writes_the_parts_that_threads_write_and_searches_them(spark, tmp_path):
    input = tmp_path / "Shakespeare.txt"
    input.write_bytes(gzip.decompress((DATA / "Shakespeare.txt.gz").read_bytes()))
    # A scheme that, like hdfs://, only Hadoop can read.
    spark.sparkContext._jsc.hadoopConfiguration().set("fs.viewfs.mounttable.test.link./data", tmp_path.as_uri())
    collection, index = "viewfs://test/data/Shakespeare.txt", "viewfs://test/data/spark"
    report = hadoop.build(spark, collection, tmp_path / "spark", 4)
    assert [report] == command("hadoop", "build", "--input", input, "--output", tmp_path / "local", "--partitions", 4)
    assert sorted(path.name for path in (tmp_path / "spark").iterdir()) == ["_SUCCESS"] + [
        f"part-0000{n}" for n in range(4)
    ]
    assert without_markers(tmp_path / "spark") == without_markers(tmp_path / "local")
    queries = [*(query["query"] for query in EXPECTED["queries"]), "the NOT", "red AND"]
    found = hadoop.search(spark, index, collection, queries)["answers"]
    assert [answer["total"] for answer in found[:-2]] == [query["hits"] for query in EXPECTED["queries"]]
    assert found == command(
        "hadoop", "search", "--index", tmp_path / "spark", "--collection", input, stdin="\n".join(queries)
    )


def test_a_collection_that_is_not_utf8_is_refused_and_leaves_no_folder(spark, tmp_path):
    (tmp_path / "lines.txt").write_bytes(b"plain\nna\xefve\n")
    with pytest.raises(PigeonholeError, match=r"lines\.txt line 2 is not UTF-8"):
        hadoop.build(spark, tmp_path / "lines.txt", tmp_path / "parts", 1)
    assert not (tmp_path / "parts").exists()
