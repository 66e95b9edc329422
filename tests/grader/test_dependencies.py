"""An answer gets everything that it depends on, and nothing else runs."""

import pytest
from nbclient import NotebookClient
from nbformat import v4

from dp_course import checks
from dp_course.grading.marking import mark_exercise
from dp_course.grading.program import Program
from dp_course.grading.readings import other_readings
from dp_course.grading.report import message
from dp_course.grading.source import Cell
from dp_course.grading.submission import read_submission
from tests.grader.answers import edit
from tests.grader.answers.backups import BACKUP
from tests.grader.answers.ch01_evaluation import IN_PLACE
from tests.grader.test_submissions import NAME, notebook, write

BODY = edit(IN_PLACE, BACKUP, "import numpy as np\n")
DOTTED = edit(BODY, "backup(", "h.backup(")


def statements_for_answer(source):
    program = Program("a.py", [Cell("", source)])
    needed, _ = program.needed("answer", program.definitions("answer"), ())
    return "\n".join(program.statements[index].text for index in needed)


@pytest.mark.parametrize(
    "change",
    [
        "row = t[0]; row[1] = 2",
        "u = t\nrow = u[0]\nrow.append(2)",
        "for row in t:\n    row[1] = 2",
        "for i, row in enumerate(t):\n    row += [i]",
        "a, b = t\nb.clear()",
        "row = [1]\nt.append(row)\nrow.append(2)",
        "row = [1]\nt[0] = row\nrow[0] = 2",
        "t = u = []\nu.append(2)",
        "d = {'k': t}\nd.get('k').pop()",
        "rows = [row for row in t]\nrows[0][0] = 2",
        "last = t[0].pop()",
        "def fill():\n    row = t[0]\n    row[1] = 2\nfill()",
        "def fill():\n    t[0][1] = 2\ndef prepare():\n    fill()\nprepare()",
        "def fill(x):\n    for row in x:\n        row[1] = 2\nu = t\nfill(u)",
        "def first():\n    return t[0]\nrow = first()\nrow[1] = 2",
        "import numpy as np\nt = np.array(t)\nflat = t.reshape(-1)\nflat += 2",
        "import numpy as np\nt = np.array(t)\nnp.add(t, 2, out=t)",
    ],
)
def test_a_change_through_another_name_is_followed(change):
    source = f"t = [[0, 0], [0, 0]]\n{change}\nanswer = repr(t)"
    whole, part = {}, {}
    exec(source, whole)
    exec(statements_for_answer(source), part)
    assert part["answer"] == whole["answer"] != "[[0, 0], [0, 0]]"


@pytest.mark.parametrize(
    "unrelated",
    [
        "row = t[0]\nrow = [0]\nrow[0] = unrelated()",
        "u = t.copy()\nu[0] = unrelated()",
        "result = unrelated(t)\nresult.values.sort()",
        "settings = [GAMMA]\nsettings.append(unrelated())",
    ],
)
def test_a_change_to_other_data_is_not_run(unrelated):
    source = f"GAMMA = 0.9\nt = [[0]]\n{unrelated}\nanswer = t, GAMMA"
    assert "unrelated" not in statements_for_answer(source)


def test_an_ordinary_answer_is_read_in_one_way_only():
    source = f"THETA = 1e-8\n{IN_PLACE}\nV = {NAME}(P, policy, 1, THETA)\nprint(np.round(V))"
    program = Program("a.py", [Cell("", source)])
    assert other_readings(program, NAME, program.definitions(NAME)) == []


def mark(folder, files, runner):
    return mark_exercise(checks.exercises()[NAME], read_submission(write(folder, files)), runner, 0)


@pytest.mark.parametrize(
    ("answer", "modules"),
    [
        (f"from helpers import backup\n{BODY}", {"w/helpers.py": BACKUP}),
        (f"from helpers import *\n{BODY}", {"w/helpers.py": f"{BACKUP}\nwhile True: pass"}),
        (f"import helpers as h\n{DOTTED}", {"w/helpers.py": BACKUP, "z/helpers.py": "backup = 1"}),
        (f"import helpers as h\n{DOTTED}", {"w/helpers-1.py": BACKUP}),
        (
            edit(BODY, "    V = [", "    from helpers import backup\n    V = ["),
            {"helpers.py": BACKUP},
        ),
        (f"import mine.core as h\n{DOTTED}", {"w/mine/core.py": BACKUP}),
        (
            f"from mine import backup\n{BODY}",
            {"w/mine/__init__.py": "from .core import backup", "w/mine/core.py": BACKUP},
        ),
        (
            f"from a import step as backup\n{BODY}",
            {"w/a.py": "import b\nstep = b.backup", "w/b.py": f"import a\n{BACKUP}"},
        ),
        (
            f"from helpers import backup\n{BODY}",
            {"w/helpers.py": f"{BACKUP}\nif __name__ == '__main__':\n    backup = 1"},
        ),
        (IN_PLACE, {"w/numpy.py": "raise SystemExit"}),
    ],
)
def test_own_modules_can_be_imported(answer, modules, tmp_path, runner):
    result = mark(tmp_path, {"w/hw.ipynb": notebook(answer), **modules}, runner)
    assert result.status == "passed", message(result)


def test_a_fault_in_a_module_is_shown_and_the_module_does_not_linger(tmp_path, runner):
    files = {"hw.py": f"from helpers import backup\n{BODY}"}
    broken = {"helpers.py": "\ndef backup(*_):\n    return 1 / 0"}
    assert "helpers.py, line 3" in message(mark(tmp_path / "a", files | broken, runner))
    assert "No module named 'helpers'" in message(mark(tmp_path / "b", files, runner))


def test_check_in_a_notebook_sees_the_modules_beside_it(tmp_path):
    write(tmp_path, {"helpers.py": BACKUP})
    cells = ["from dp_course import check\nfrom helpers import backup", BODY, f'check("{NAME}")']
    running = v4.new_notebook(cells=[v4.new_code_cell(cell) for cell in cells])
    NotebookClient(running, timeout=300).execute(cwd=tmp_path)
    assert "passed (10/10)" in running.cells[2].outputs[0].data["text/plain"]


def test_check_in_a_notebook_does_not_pass_on_a_helper_since_edited(tmp_path):
    edited = edit(BACKUP, " * (not done)", "")
    cells = ["from dp_course import check", BACKUP, BODY, edited, f'check("{NAME}")']
    running = v4.new_notebook(cells=[v4.new_code_cell(cell) for cell in cells])
    NotebookClient(running, timeout=300).execute(cwd=tmp_path)
    assert "failed (0/10)" in running.cells[-1].outputs[0].data["text/plain"]
