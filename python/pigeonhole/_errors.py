import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_IN_TRACEBACK = re.compile(r"PigeonholeError: \[([a-z-]+)\] (.+)")


class PigeonholeError(Exception):
    """An expected failure. `code` is the library's, such as "input" or "blocked". A blocked write has its `report`."""

    def __init__(self, code: str, message: str, report: dict[str, Any] | None = None) -> None:
        super().__init__(code, message, report)
        self.code = code
        self.message = message
        self.report = report

    def __str__(self) -> str:
        return f"[{self.code}] {self.message}"


@contextmanager
def task_errors() -> Iterator[None]:
    """Raises a task's PigeonholeError on the driver. Spark passes it on only as the text of a traceback."""
    try:
        yield
    except Exception as error:
        found = _IN_TRACEBACK.search(str(error))
        if found is None or found[1] == "internal":
            raise
        raise PigeonholeError(found[1], found[2]) from None
