import json
from pathlib import Path

import pytest
from pyarrow import Table, parquet
from support import BOOKS, SHARED, answers, command, everything, write_lines

import pigeonhole
from pigeonhole import PigeonholeError

EXPECTED = json.loads((SHARED / "data/gutenberg/expected.json").read_text())


def assert_holds_the_books(index):
    [info] = command("info", index)
    totals = EXPECTED["totals"]
    assert info["documents"] == totals["passages"]
    assert info["fields"]["text"] == dict(
        tokens=totals["words"], terms=totals["distinctWords"], postings=totals["postings"]
    )
    results = answers(index, *({"query": query["query"], "syntax": "plain"} for query in EXPECTED["queries"]))
    for query, result in zip(EXPECTED["queries"], results, strict=True):
        assert result["total"] == query["hits"]["or"]
        top = [(hit["id"], pytest.approx(hit["score"], abs=1e-6)) for hit in query["top"]]
        assert [(hit["id"], hit["score"]) for hit in result["hits"]] == top


def test_the_books_give_the_expected_answers_and_shards(books):
    assert_holds_the_books(books)
    sizes = [split["documents"] for split in command("info", books)[0]["splits"]]
    assert sizes == [shard["passages"] for shard in EXPECTED["shards"]]
    assert len(list(Path(books).glob("splits/*"))) == len(sizes)


def test_a_reading_list_in_a_bucket_builds_the_same_index_there(spark, bucket, tmp_path):
    report = pigeonhole.write_passages(spark, BOOKS, f"{bucket}/list", parts=3)
    assert [report] == command("passages", BOOKS, "--output", tmp_path / "list", "--parts", 3)
    report = pigeonhole.build(spark, f"{bucket}/list", f"{bucket}/books", threads=2)
    assert "49,037 records promised" in report["audits"][0]["detail"]
    assert len(report["decoded"]) == 2
    assert_holds_the_books(f"{bucket}/books")


def test_files_cut_among_tasks_get_the_running_ids_order_and_schema_of_a_local_build(spark, tmp_path):
    records = [{"text": f"green tea {'leaf ' * (n % 40)}", "size": n} for n in range(3000)]
    # Past the sample, so the first guess at the schema fails.
    write_lines(tmp_path / "a.jsonl", [*records, {"size": 0.5, "late": True}])
    parquet.write_table(Table.from_pylist(records), tmp_path / "b.parquet", row_group_size=100)
    for run, name, file in [(pigeonhole.build, "build", "a.jsonl"), (pigeonhole.add, "add", "b.parquet")]:
        run(spark, tmp_path / file, tmp_path / "spark", threads=3, shards=2)
        command(name, tmp_path / file, "--index", tmp_path / "local", "--shards", 2)
    assert everything(tmp_path / "spark") == everything(tmp_path / "local")
    tied = {"query": "tea", "top": 300}
    assert answers(tmp_path / "spark", tied) == answers(tmp_path / "local", tied)


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ({"id": "last", "size": "large"}, r'a.jsonl line 101, field "size"'),
        ({"id": "d60"}, r'a.jsonl line 101: the id "d60" is also that of \S*a.jsonl line 61'),
        ({"id": "d3"}, r'a.jsonl line 101: the id "d3" is also that of \S*a.jsonl line 4'),
    ],
)
def test_a_bad_record_is_named_by_its_line_and_leaves_no_file(spark, tmp_path, last, message):
    input = write_lines(tmp_path / "a.jsonl", [*({"id": f"d{n}", "size": n} for n in range(100)), last])
    with pytest.raises(PigeonholeError, match=message) as raised:
        pigeonhole.build(spark, input, tmp_path / "index", threads=2, schema={"fields": {"size": "long"}})
    assert raised.value.code == "input"
    assert not (tmp_path / "index/CURRENT").exists()
    # A task that is still running when the job fails leaves its split to vacuum.
    assert len(list(tmp_path.glob("index/splits/*"))) <= (0 if last["id"] == "d3" else 1)


def test_an_id_in_two_tasks_is_refused_although_their_shards_are_merged(spark, tmp_path):
    input = write_lines(tmp_path / "a.jsonl", [{"id": f"d{n % 100}"} for n in range(101)])
    with pytest.raises(PigeonholeError, match=r'line 101: the id "d0" is also that of \S*a.jsonl line 1\.'):
        pigeonhole.build(spark, input, tmp_path / "index", threads=2, shards=2)
    assert not list(tmp_path.glob("index/splits/*"))


def test_an_id_that_is_an_object_is_refused_unless_running_numbers_are_asked_for(spark, tmp_path):
    input = write_lines(tmp_path / "a.jsonl", [{"_id": {"$oid": "5f1"}}])
    with pytest.raises(PigeonholeError, match='"_id" is an object'):
        pigeonhole.build(spark, input, tmp_path / "index")
    assert pigeonhole.build(spark, input, tmp_path / "index", schema={"id": []})["documents"] == 1


def test_an_audit_blocks_a_build_and_readers_keep_the_last_version(spark, tmp_path):
    input = write_lines(tmp_path / "a.jsonl", [{"id": "a", "text": "red"}, {"id": "b", "text": "green"}])
    command("build", input, "--index", tmp_path / "index")
    with pytest.raises(PigeonholeError, match="canaries") as raised:
        pigeonhole.build(spark, input, tmp_path / "index", canaries=[{"query": "red", "id": "b"}])
    assert (raised.value.code, raised.value.report["published"]) == ("blocked", False)
    assert command("info", tmp_path / "index")[0]["version"] == 1
    assert len(list(tmp_path.glob("index/splits/*"))) == 1


@pytest.mark.parametrize(
    ("input", "options", "message"),
    [(BOOKS, {"shard": 2}, 'no option "shard"'), ("-", {}, "stream"), (Path("absent"), {}, "does not exist")],
)
def test_wrong_usage_is_refused_before_any_task(spark, tmp_path, input, options, message):
    with pytest.raises(PigeonholeError, match=message):
        pigeonhole.build(spark, input, tmp_path / "index", **options)
