#!/bin/sh
# Runs a command in python/, with Spark and the tools of the Python package. They are installed under .cache/.
set -eu
cd "$(dirname "$0")/../python"
venv=$(dirname "$PWD")/.cache/spark/venv
if ! cmp -s requirements-dev.txt "$venv/requirements.txt"; then
  python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --requirement requirements-dev.txt
  cp requirements-dev.txt "$venv/requirements.txt"
fi
PATH=$venv/bin:$PATH exec "$@"
