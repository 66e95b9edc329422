"""The package alone, installed into a new environment outside the checkout.

These download the dependencies, so they run only on request: pytest -m installs
"""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.classroom.helpers import GOOD, NAME, evaluation, put
from tools.make_exercises import ROOT

pytestmark = pytest.mark.installs
PYTHON = os.environ.get("DP_COURSE_PYTHON", sys.executable)  # to try another version
SOLVE = "from lesson_lib import envs, solve; print(solve(envs.gridworld(4), 1).values[0].round(4))"


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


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
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", repository, cwd=folder)
    return next(folder.glob("*.whl"))


def test_the_wheel_carries_everything_but_the_solutions(wheel, repository):
    names = zipfile.ZipFile(wheel).namelist()
    assert set(run("git", "ls-files", "dp_course", cwd=repository).splitlines()) <= set(names)
    for folder in ("lessons", "exercises"):
        for path in (ROOT / folder).glob("*.ipynb"):
            assert f"dp_course/material/{folder}/{path.name}" in names
    assert not [name for name in names if "solutions" in name]
    tops = {name.partition("/")[0] for name in names if ".dist-info" not in name}
    assert tops == {"dp_course", "lesson_lib"}


@pytest.fixture(scope="module", params=["wheel", "git", "editable"])
def installed(request, wheel, repository, tmp_path_factory):
    """The environment's folder of programs. The wheel comes with the `lab` extra."""
    folder = tmp_path_factory.mktemp(request.param)
    run(PYTHON, "-m", "venv", "env", cwd=folder)
    programs = folder / "env/bin"
    target = {
        "wheel": [f"{wheel}[lab]"],
        "git": [f"git+{repository.as_uri()}"],
        "editable": ["--editable", repository],
    }[request.param]
    run(programs / "python", "-m", "pip", "install", "--no-compile", *target, cwd=folder)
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
