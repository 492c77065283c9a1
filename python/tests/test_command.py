import sys
from pathlib import Path

import pytest
from support import BOOKS, command, everything, write_lines


@pytest.fixture(autouse=True)
def spark_submit(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)


def test_build_on_spark_reports_what_a_local_build_does(tmp_path):
    arguments = ["build", BOOKS / "blake-poems.txt", "--shards", 2, "--analyzer", "english", "--index"]
    [report] = command(*arguments, tmp_path / "spark", "--spark", "local[2]")
    assert report["audits"] == command(*arguments, tmp_path / "local")[0]["audits"]
    assert everything(tmp_path / "spark") == everything(tmp_path / "local")


def test_a_blocked_build_on_spark_exits_with_3(tmp_path):
    input = write_lines(tmp_path / "a.jsonl", [{"text": "caf\ufffd"}])
    [failure] = command("build", input, "--index", tmp_path / "index", "--spark", "local[1]", status=3)
    assert [audit["audit"] for audit in failure["audits"] if not audit["passed"]] == ["encoding"]


def test_passages_on_spark_writes_the_files_of_a_local_run(tmp_path):
    arguments = ["passages", BOOKS / "blake-poems.txt", BOOKS / "shakespeare-caesar.txt", "--parts", 3, "--output"]
    assert command(*arguments, tmp_path / "spark", "--spark", "local[2]") == command(*arguments, tmp_path / "local")
    spark, local = (
        {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}
        for folder in [tmp_path / "spark", tmp_path / "local"]
    )
    assert spark == local
    assert len(spark) == 5


def test_a_missing_spark_submit_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("SPARK_HOME", str(tmp_path))
    [failure] = command("build", BOOKS, "--index", tmp_path / "index", "--spark", "local", status=2)
    assert "cannot run spark-submit" in failure["error"]
