import shutil
import subprocess
import sys

from support import CLONE


def test_pip_installs_the_package_from_a_clone_with_its_task(tmp_path):
    clone, site = tmp_path / "clone", tmp_path / "site"
    for name in ["python", "kernel", "src", "scripts"]:
        shutil.copytree(
            CLONE / name, clone / name, ignore=shutil.ignore_patterns("*.generated.ts", "pigeonhole-task.mjs", ".*")
        )
    for name in ["package.json", ".gitignore"]:
        shutil.copy(CLONE / name, clone)
    (clone / "node_modules").symlink_to(CLONE / "node_modules")
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", site]
    subprocess.run([*install, clone / "python"], check=True)
    assert (site / "pigeonhole/py.typed").exists()
    assert "\nhyparquet " in (site / "pigeonhole/pigeonhole-task.mjs").read_text().split("from these packages")[1]
    # A task with nothing on stdin ends as a killed one does, and one that cannot load says why.
    task = subprocess.run(["node", site / "pigeonhole/pigeonhole-task.mjs"], input=b"", capture_output=True)
    assert (task.returncode, task.stderr) == (1, b"")
