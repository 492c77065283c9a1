"""What `pigeonhole ... --spark` gives to spark-submit. Usage: submit.py REQUEST.json REPLY.json"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

from pyspark.sql import SparkSession

import pigeonhole
from pigeonhole import hadoop

JOBS: dict[str, Callable[..., object]] = {
    "build": pigeonhole.build,
    "add": pigeonhole.add,
    "passages": pigeonhole.write_passages,
    "hadoop-build": hadoop.build,
    "hadoop-search": hadoop.search,
}


def main(request_file: str, reply_file: str) -> None:
    request = json.loads(Path(request_file).read_bytes())
    with SparkSession.builder.appName(f"pigeonhole {request['job']}").getOrCreate() as spark:
        try:
            reply = {"result": JOBS[request["job"]](spark, **request["options"])}
        except pigeonhole.PigeonholeError as error:
            reply = {"error": error.message, "code": error.code, "report": error.report}
        Path(reply_file).write_text(json.dumps(reply))


if __name__ == "__main__":
    main(*sys.argv[1:])
