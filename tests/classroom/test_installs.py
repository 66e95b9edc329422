"""The package alone, installed into a new environment outside the checkout.

These download the dependencies, so they run only on request: pytest -m installs
"""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.classroom.helpers import GOOD, NAME, evaluation, put
from tools.make_exercises import ROOT

pytestmark = pytest.mark.installs
PYTHON = os.environ.get("DP_COURSE_PYTHON", sys.executable)  # to try another version
CONSTRAINTS, COLAB = ROOT / "tools/constraints.txt", Path(__file__).with_name("colab.txt")
SOLVE = "from lesson_lib import envs, solve; print(solve(envs.gridworld(4), 1).values[0].round(4))"


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*arguments, cwd):
    """It installs in a fraction of pip's time. The starter zip's test uses pip itself."""
    return run(sys.executable, "-m", "uv", "--system-certs", *arguments, cwd=cwd)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed afresh, so that uncommitted changes are tested too."""
    copy = tmp_path_factory.mktemp("repository")
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    put(copy, {n: (ROOT / n).read_bytes() for n in names.split("\0") if (ROOT / n).is_file()})
    run("git", "init", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", "-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-mt", cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=repository)
    return next(folder.glob("*.whl"))


def test_the_wheel_carries_everything_but_the_solutions(wheel, repository):
    names = zipfile.ZipFile(wheel).namelist()
    assert set(run("git", "ls-files", "dp_course", cwd=repository).splitlines()) <= set(names)
    for folder in ("lessons", "exercises"):
        for path in (ROOT / folder).glob("*.ipynb"):
            assert f"dp_course/material/{folder}/{path.name}" in names
    assert not [name for name in names if "solutions" in name.split("/")]
    tops = {name.partition("/")[0] for name in names if ".dist-info" not in name}
    assert tops == {"dp_course", "lesson_lib"}


@pytest.fixture(scope="module", params=["wheel", "git", "editable"])
def installed(request, wheel, repository, tmp_path_factory):
    """The environment's folder of programs. The wheel comes with the `lab` extra."""
    folder = tmp_path_factory.mktemp(request.param)
    uv("venv", "--python", PYTHON, "env", cwd=folder)
    programs = folder / "env/bin"
    target = {
        "wheel": [f"{wheel}[lab]"],
        "git": [f"git+{repository.as_uri()}"],
        "editable": ["--editable", repository],
    }[request.param]
    uv("pip", "install", "--python", "env", "--constraints", CONSTRAINTS, *target, cwd=folder)
    yield programs
    shutil.rmtree(folder)


def test_a_learners_whole_path(installed, tmp_path):
    command = installed / "dp-course"
    said = run(command, "start", "course", cwd=tmp_path)
    assert run(installed / "python", "-c", SOLVE, cwd=tmp_path).strip() == "-6.0"
    lesson = tmp_path / "course/lessons/01_evaluation.ipynb"
    if (installed / "jupyter-lab").exists():
        run(installed / "jupyter-execute", lesson, cwd=tmp_path)
    else:
        assert "pip install jupyterlab" in said
        run(installed / "ipython", lesson, cwd=tmp_path)
    put(tmp_path, {"course/mine.py": GOOD})
    marks = json.loads(run(command, "check", "course", "--json", cwd=tmp_path))["exercises"]
    assert marks[NAME]["score"] == 10
    run(command, "submit", "course", "--name", "A Learner", cwd=tmp_path)
    assert f"{NAME}: passed" in run(command, "check", "A-Learner-dp-course.zip", cwd=tmp_path)


def test_installed_checks_are_hidden_from_answers(installed, tmp_path, isolation):
    where = "from dp_course import checks; print(checks.__file__)"
    checks = run(installed / "python", "-c", where, cwd=tmp_path).strip()
    answers = {"a.py": "import lesson_lib", "b.py": f"open({checks!r})"}
    put(tmp_path / "in", {name: evaluation(body) for name, body in answers.items()})
    run(installed / "dp-course", "grade", "in", "--out", "out", "--exercises", NAME, cwd=tmp_path)
    rows = (tmp_path / "out/grades.csv").read_text("utf-8").splitlines()
    assert [row.split(",")[1] for row in rows] == [NAME, "10", "0"]
    assert "FileNotFoundError" in (tmp_path / "out/feedback/b.html").read_text("utf-8")


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="Colab's NumPy has no wheel for it")
def test_on_colabs_versions_nothing_is_upgraded_and_check_and_a_slider_work(wheel, tmp_path):
    uv("venv", "--python", sys.executable, "env", cwd=tmp_path)
    uv("pip", "install", "--python", "env", "-r", COLAB, "pytest", cwd=tmp_path)
    before = uv("pip", "freeze", "--python", "env", cwd=tmp_path).splitlines()
    uv("pip", "install", "--python", "env", f"{wheel}[fast]", cwd=tmp_path)
    assert set(before) < set(uv("pip", "freeze", "--python", "env", cwd=tmp_path).splitlines())
    tests = [
        "tests/notebooks/test_kernel.py::test_moving_a_live_slider_redraws_the_picture",
        "tests/grader/test_check_cell.py::test_after_a_restart_it_says_to_run_the_cell",
    ]
    run(tmp_path / "env/bin/python", "-m", "pytest", *tests, cwd=ROOT)
