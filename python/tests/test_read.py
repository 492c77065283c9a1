import json
from datetime import datetime, timezone

import pytest
from support import answers, command, write_lines

import pigeonhole


def read(spark, index, **options):
    return spark.read.format("pigeonhole").options(**options).load(str(index))


@pytest.fixture(scope="module")
def shop(bucket, tmp_path_factory):
    """In a bucket, in three shards, with a deleted document and many ties."""
    records = [
        {"id": f"d{n}", "text": "green tea" + " leaf" * (n % 3), "kind": f"k{n % 5}", "price": n % 11 / 10}
        for n in range(300)
    ]
    records[7] |= {"stock": 2**63 - 1, "seen": "2025-03-04T05:06:07Z", "kind": ["a", "b"], "place": {"open": True}}
    input = write_lines(tmp_path_factory.mktemp("shop") / "a.jsonl", records)
    command("build", input, "--index", f"{bucket}/shop", "--shards", 3)
    command("delete", f"{bucket}/shop", "--id", "d1")
    return f"{bucket}/shop"


def test_a_read_gives_every_hit_with_the_scores_of_the_whole_index(spark, books):
    frame = read(spark, books, query="white whale", fields="n,book")
    assert frame.columns == ["_id", "_score", "n", "book"]
    assert frame.rdd.getNumPartitions() == 4
    [local] = answers(books, {"query": "white whale", "top": 10_000, "fields": ["n", "book"]})
    assert sorted(map(tuple, frame.collect())) == sorted(
        (hit["id"], hit["score"], hit["doc"]["n"], hit["doc"]["book"]) for hit in local["hits"]
    )


def test_columns_have_the_types_of_their_fields(spark, shop):
    [row] = read(spark, shop, query=json.dumps({"ids": {"values": ["d7"]}})).collect()
    assert row["seen"].astimezone(timezone.utc) == datetime(2025, 3, 4, 5, 6, 7, tzinfo=timezone.utc)
    assert [row[name] for name in ["kind", "price", "stock", "place.open"]] == [["a", "b"], 0.7, 2**63 - 1, True]


def test_a_frame_stays_on_its_version_and_can_be_reused_and_joined(spark, tmp_path):
    index = tmp_path / "index"
    command("build", write_lines(tmp_path / "a.jsonl", [{"n": n} for n in range(100)]), "--index", index)
    frame = read(spark, index)
    command("delete", index, "--query", "n:<50")
    assert frame.where("n >= 98").count() == 2
    assert frame.count() == 100
    assert frame.join(read(spark, index, query="n:<60"), "_id").count() == 10
    assert read(spark, index, version=1, fields="").count() == 100


@pytest.mark.parametrize(
    "wanted",
    [
        {"query": "leaf", "top": 0},
        {"query": "tea leaf", "offset": 90, "top": 30, "count": False},
        {"sort": [{"price": "desc"}, "stock"], "top": 40, "fields": ["kind"]},
        {
            "query": "leaf",
            "top": 3,
            "aggs": {"kinds": {"terms": {"field": "kind", "size": 2}, "aggs": {"sum": {"sum": {"field": "price"}}}}},
        },
    ],
)
def test_a_search_gives_what_one_machine_gives(spark, shop, wanted):
    assert [pigeonhole.search(spark, shop, **wanted)] == answers(shop, wanted)


def test_a_bad_request_is_refused_on_the_driver_and_a_lost_split_is_an_error(spark, tmp_path):
    index = tmp_path / "index"
    command("build", write_lines(tmp_path / "a.jsonl", [{"text": "tea"}]), "--index", index)
    with pytest.raises(pigeonhole.PigeonholeError, match="filter"):
        pigeonhole.count(spark, index, filter=None)
    with pytest.raises(Exception, match='"fields" names "colour"'):
        read(spark, index, fields="colour")
    frame = read(spark, index)
    next(index.glob("splits/*")).unlink()
    with pytest.raises(Exception, match=r"\[damaged\]"):
        frame.count()
