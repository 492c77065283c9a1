import json
import os
import subprocess
from pathlib import Path

CLONE = Path(__file__).resolve().parents[2]
SHARED = CLONE.parent / "shared"
BOOKS = SHARED / "data/gutenberg/books"
CLI = CLONE / os.getenv("PIGEONHOLE_DIST", "dist") / "cli.js"


def command(*args, stdin="", status=0):
    """What the `pigeonhole` command prints under --json, a value for each line."""
    words = ["node", CLI, *map(str, args), "--json"]
    done = subprocess.run(words, input=stdin, capture_output=True, text=True, timeout=900)
    assert done.returncode == status, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def answers(index, *requests):
    """The results of some searches on one machine."""
    return command("search", index, stdin="".join(f"{json.dumps(request)}\n" for request in requests))


def everything(index):
    """The documents in their order, and the schema."""
    [result] = answers(index, {"top": 100_000})
    return [(hit["id"], hit["doc"]) for hit in result["hits"]], command("info", index)[0]["schema"]


def write_lines(path, records):
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path
