import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest
from pyspark.sql import SparkSession
from support import SHARED

import pigeonhole

# These JVMs do too little to repay an optimising compiler.
os.environ["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@pytest.fixture(scope="session")
def bucket():
    """A bucket on a moto server of our own. Processes started after it reach no other S3."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(
        AWS_ENDPOINT_URL=f"http://127.0.0.1:{port}",
        AWS_ACCESS_KEY_ID="dummy-key-id",
        AWS_SECRET_ACCESS_KEY="dummy-secret",
        AWS_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    )
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as moto:
        try:
            deadline = time.monotonic() + 300
            while True:
                assert moto.poll() is None and time.monotonic() < deadline, "moto did not start."
                try:
                    request = urllib.request.Request(f"http://127.0.0.1:{port}/tests", method="PUT")
                    urllib.request.urlopen(request, timeout=60).close()
                    break
                except OSError:
                    time.sleep(0.2)
            yield "s3://tests"
        finally:
            moto.kill()


@pytest.fixture(scope="session")
def faults(tmp_path_factory):
    """The folder in which a test asks for a fault. See fault.cjs."""
    folder = tmp_path_factory.mktemp("faults")
    os.environ["PIGEONHOLE_FAULTS"] = str(folder)
    return folder


@pytest.fixture(scope="session")
def spark(bucket, faults):
    """Two executors that have neither the package nor, as far as they know, Node."""
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "UTC",
        "spark.task.maxFailures": "2",
        "spark.speculation": "true",
        "spark.speculation.quantile": "0.5",
        "spark.speculation.multiplier": "1.5",
        "spark.speculation.minTaskRuntime": "10s",
        "spark.speculation.efficiency.enabled": "false",
        "spark.pigeonhole.shipNode": "true",
        "spark.executorEnv.PIGEONHOLE_NODE": "/nowhere/node",
        "spark.executorEnv.NODE_OPTIONS": f"--require {json.dumps(str(Path(__file__).with_name('fault.cjs')))}",
    }
    with SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate() as session:
        pigeonhole.register(session)
        yield session


@pytest.fixture(scope="session")
def books(spark, tmp_path_factory):
    """The books, built on Spark in four shards."""
    index = str(tmp_path_factory.mktemp("books") / "index")
    pigeonhole.build(spark, SHARED / "data/gutenberg/books", index, shards=4, threads=2)
    return index
