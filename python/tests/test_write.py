from datetime import datetime, timezone

import pytest
from pyspark.sql import functions as F
from support import answers, command, everything

import pigeonhole


def save(frame, index, mode, **options):
    frame.write.format("pigeonhole").mode(mode).options(**options).save(str(index))


def numbers(spark, start, end, text="tea"):
    return spark.range(start, end, numPartitions=2).withColumn("text", F.lit(text))


def test_append_creates_and_replaces_by_id_and_overwrite_is_audited(spark, bucket):
    index = f"{bucket}/modes"
    save(numbers(spark, 0, 100), index, "append", shards=2, analyzer="english")
    save(numbers(spark, 90, 110, "teas"), index, "append")
    documents, schema = everything(index)
    assert documents == [(str(n), {"id": n, "text": "tea" if n < 90 else "teas"}) for n in range(110)]
    assert schema["fields"]["text"]["analyzer"] == "english"
    with pytest.raises(Exception, match="Blocked by the audit of shrink"):
        save(numbers(spark, 0, 5), index, "overwrite")
    assert len(everything(index)[0]) == 110
    save(numbers(spark, 0, 5), index, "overwrite", allowShrink=True)
    assert len(everything(index)[0]) == 5


def test_a_column_has_one_type_whatever_each_partition_holds(spark, tmp_path):
    moment = datetime(2025, 3, 4, 5, 6, 7, tzinfo=timezone.utc)
    rows = [
        ("a", "2025-01-01", "short", 1.0, 2**63 - 1, moment, ["x", "y"], ("Oslo",), {"colour": "red"}),
        ("b", "soon", "long " * 100, 2.5, None, None, [], None, {"size": "small"}),
    ]
    columns = "sku string, due string, body string, price double, stock long, seen timestamp, tags array<string>, "
    columns += "place struct<city: string>, extra map<string, string>"
    frame = spark.createDataFrame(spark.sparkContext.parallelize(rows, 3), columns)
    save(frame, tmp_path / "index", "overwrite", id="sku")
    documents, schema = everything(tmp_path / "index")
    short = {"type": "text", "analyzer": "standard", "keyword": True}
    assert schema["fields"] == {
        **{name: short for name in ["due", "tags", "place.city", "extra.colour", "extra.size"]},
        **{"sku": {"type": "keyword"}, "body": {"type": "text", "analyzer": "standard"}},
        **{"price": {"type": "double"}, "stock": {"type": "long"}, "seen": {"type": "date"}},
    }
    assert documents[0][1]["stock"] == 2**63 - 1
    queries = [
        {"term": {"seen": moment.isoformat()}},
        {"term": {"body": "short"}},
        {"term": {"body": rows[1][2]}},
        "extra.size:small",
    ]
    results = answers(tmp_path / "index", *({"query": query} for query in queries))
    assert [[hit["id"] for hit in result["hits"]] for result in results] == [["a"], ["a"], ["b"], ["b"]]
    command("merge", tmp_path / "index")
    assert everything(tmp_path / "index") == (documents, schema)


def test_rows_without_an_id_are_numbered_by_write_alone(spark, tmp_path):
    frame = spark.range(0, 10, numPartitions=3).toDF("n")
    with pytest.raises(Exception, match=r"pigeonhole\.write"):
        save(frame, tmp_path / "index", "append")
    for _ in range(2):
        report = pigeonhole.write(frame, tmp_path / "index", "append")
    assert (report["version"], report["documents"]) == (2, 20)
    assert everything(tmp_path / "index")[0] == [(str(n), {"n": n % 10}) for n in range(20)]


def test_an_id_in_two_partitions_is_named_by_both_rows(spark, tmp_path):
    frame = spark.range(0, 4, numPartitions=2).select((F.col("id") % 3).alias("id"))
    with pytest.raises(pigeonhole.PigeonholeError, match=r'partition 1 row 2: the id "0" .* partition 0 row 1'):
        pigeonhole.write(frame, tmp_path / "index", "overwrite")


def test_decimals_dates_and_narrow_types_come_back_and_an_empty_frame_can_be_read(spark, tmp_path):
    index = str(tmp_path / "index")
    frame = spark.sql("select 1 id, 12.50BD price, 7BD count, date'2025-03-04' due, 0.5F share, 3Y size, null void")
    save(frame, index, "overwrite")
    read = spark.read.format("pigeonhole").option("fields", "price,count,share,size,due")
    row = read.load(index).selectExpr("_id", "price", "count", "share", "size", "string(due)").first()
    assert tuple(row) == ("1", 12.5, 7, 0.5, 3, "2025-03-04 00:00:00")
    save(frame.where("id > 1"), index, "overwrite", allowShrink=True)
    assert read.load(index).count() == 0
    assert pigeonhole.count(spark, index) == 0
