import subprocess
from pathlib import Path

import pyspark
import pytest
from pyspark.sql import functions as F
from support import answers, command, everything, write_lines

import pigeonhole

EXECUTOR = "org.apache.spark.executor.CoarseGrainedExecutorBackend"
RECORDS = [{"id": f"d{n}", "text": f"green tea {n % 7}"} for n in range(2000)]
TIED = {"query": "tea 3", "top": 500}


def assert_survives(spark, faults, tmp_path, fault, way):
    input = write_lines(tmp_path / "a.jsonl", RECORDS)
    index = str(tmp_path / "spark")
    (faults / fault).touch()
    try:
        if way == "files":
            pigeonhole.build(spark, input, index, threads=2)
        else:
            text = F.format_string("green tea %d", F.col("id") % 7)
            frame = spark.range(0, 2000, numPartitions=2).select(
                F.format_string("d%d", "id").alias("id"), text.alias("text")
            )
            frame.write.format("pigeonhole").mode("overwrite").save(index)
    finally:
        # It is there only if the fault struck.
        (faults / f"{fault}.done").unlink()
    command("build", input, "--index", tmp_path / "local")
    assert everything(index) == everything(tmp_path / "local")
    assert answers(index, TIED) == answers(tmp_path / "local", TIED)
    command("verify", index)


@pytest.fixture
def second_host(spark, tmp_path_factory):
    """Spark speculates only on another host, so an executor joins that calls this machine by its other name."""
    context = spark.sparkContext
    driver = f"spark://CoarseGrainedScheduler@127.0.0.1:{context.getConf().get('spark.driver.port')}"
    settings = {"driver-url": driver, "executor-id": "1000", "app-id": context.applicationId, "cores": "1"}
    settings |= {"hostname": "localhost", "bind-address": "127.0.0.1"}
    launch = [Path(pyspark.__file__).with_name("bin") / "spark-class", EXECUTOR]
    launch += [word for name, value in settings.items() for word in (f"--{name}", value)]
    folder = tmp_path_factory.mktemp("executor")
    with (folder / "log").open("w") as log, subprocess.Popen(launch, cwd=folder, stdout=log, stderr=log) as executor:
        yield
        executor.terminate()


@pytest.mark.parametrize(
    ("fault", "way"),
    [("kill-task", "files"), ("kill-task", "rows"), ("kill-executor", "files")],
)
def test_the_index_is_the_same_after_a_kill(spark, faults, tmp_path, fault, way):
    assert_survives(spark, faults, tmp_path, fault, way)


def test_the_index_is_the_same_after_speculation(spark, faults, tmp_path, second_host):
    assert_survives(spark, faults, tmp_path, "stall", "rows")
    assert not (faults / "stall.expired").exists()


def test_a_failed_job_publishes_nothing(spark, tmp_path):
    index = str(tmp_path / "index")
    command("build", write_lines(tmp_path / "a.jsonl", RECORDS), "--index", index)
    before = everything(index)
    text = F.when(F.col("id") < 99, "tea").otherwise(F.raise_error(F.lit("The last row fails.")))
    frame = spark.range(0, 100, numPartitions=4).withColumn("text", text)
    with pytest.raises(Exception, match="The last row fails"):
        frame.write.format("pigeonhole").mode("append").save(index)
    assert everything(index) == before
    assert command("info", index)[0]["version"] == 1
