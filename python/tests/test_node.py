import pytest

from pigeonhole import PigeonholeError, _node


@pytest.mark.parametrize(
    ("script", "problem"),
    [(None, "is not there"), ("echo v18.19.0", "is v18.19.0"), ("echo v20.11.1", "is v20.11.1"), ("exit 1", "not run")],
)
def test_a_missing_or_old_node_gets_one_clear_message(monkeypatch, tmp_path, script, problem):
    node = tmp_path / "node"
    if script:
        node.write_text(f"#!/bin/sh\n{script}\n")
        node.chmod(0o755)
    monkeypatch.setenv("PIGEONHOLE_NODE", str(node))
    with pytest.raises(PigeonholeError, match=f"needs Node 20.12 or later, .* {problem}"):
        _node.own_node()
