"""A check cell's headline is the mark that will be handed in, or says why it may not be."""

import time

import psutil
import pytest

from tests.grader.answers import edit
from tests.grader.answers.backups import BACKUP
from tests.grader.editor import Colab, Editor, VSCode, WithoutIds
from tests.grader.test_dependencies import BODY
from tests.grader.test_submissions import BAD, BLANK, GOOD, NAME, mark, notebook, write

SETUP = "from dp_course import check"
PASSED, FAILED = f"{NAME}: passed (10/10)", f"{NAME}: failed (0/10)"
NOT_ATTEMPTED = f"{NAME}: not attempted (0/10)"
CHAPTER = {"dp_course": {"chapter": "01_evaluation"}}


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    with Editor(tmp_path_factory.mktemp("work")) as editor:
        editor.run("setup", SETUP)
        yield editor


@pytest.fixture(params=["saved", "never saved"])
def editor(request, kernel):
    """A notebook with a helper and a right answer, which has been checked."""
    kernel.delete(*list(kernel.cells)[1:])
    kernel.path.unlink(missing_ok=True)
    kernel.run("helper", BACKUP)
    kernel.run("answer", BODY)
    assert kernel.check() == PASSED
    if request.param == "saved":
        kernel.save()
    return kernel


def handed_in(editor, name=NAME):
    editor.save()
    return mark(editor.path, name).score


@pytest.mark.parametrize(
    ("cell", "text", "headline"),
    [
        ("helper", edit(BACKUP, "def backup", "def renamed"), FAILED),
        ("answer", edit(BODY, "theta):", "theta)"), FAILED),
        ("answer", BLANK, NOT_ATTEMPTED),
    ],
    ids=["helper renamed", "colon deleted", "blank again"],
)
def test_an_edit_counts(cell, text, headline, editor):
    editor.run(cell, text)
    assert editor.check() == headline
    assert handed_in(editor) == 0


def test_a_deleted_cell_is_gone(editor):
    editor.delete("helper")
    assert editor.check().startswith(FAILED)
    assert ("without the cells that you deleted" in editor.said) == editor.path.exists()
    assert handed_in(editor) == 0
    assert editor.check() == FAILED


def test_an_answer_set_back_to_none(editor):
    name = "why_it_converges"
    editor.run("choice", f"{name} = 'b'")
    assert editor.check("check-choice", name).startswith(f"{name}: passed")
    editor.run("choice", f"{name} = None")
    assert editor.check("check-choice", name).startswith(f"{name}: not attempted")
    assert handed_in(editor, name) == 0


@pytest.mark.parametrize(("below", "score"), [(True, 10), (False, 0)])
def test_a_faulty_copy_in_a_new_cell(below, score, editor):
    editor.run("scratch", BAD)
    if not below:
        editor.cells["check"] = editor.cells.pop("check")
    assert "depends on where your new cells are" in editor.check()
    assert handed_in(editor) == score
    assert editor.check() == (PASSED if score else FAILED)


def test_an_unsaved_answer_is_said_to_be_so(editor):
    editor.run("answer", BLANK)
    assert handed_in(editor) == 0
    editor.run("answer", BODY)
    assert editor.check() == f"{PASSED}, once you save this notebook"
    editor.save()
    assert editor.check() == PASSED


def test_an_edit_that_is_saved_but_not_run_counts(editor):
    editor.cells["answer"] = BAD
    assert handed_in(editor) == 0
    assert editor.check() == FAILED
    assert "Run its cell" in editor.said


def test_after_a_restart_it_says_to_run_the_cell(tmp_path):
    with Editor(tmp_path) as editor:
        editor.run("setup", SETUP)
        editor.cells["answer"] = GOOD
        assert editor.check() == NOT_ATTEMPTED
        assert "has not been run. Run it" in editor.said and "Fill in" not in editor.said
        editor.save()
        assert editor.check() == PASSED
        assert "Run its cell" in editor.said
    with editor:
        editor.run("setup")
        assert editor.check() == PASSED
        assert "Run its cell" in editor.said


def test_a_copy_says_that_the_original_will_be_handed_in(tmp_path):
    write(tmp_path, {"exercises/01_evaluation.ipynb": notebook(BAD, **CHAPTER)})
    with Editor(tmp_path / "exercises", "01_evaluation-Copy1.ipynb", **CHAPTER) as editor:
        editor.run("setup", SETUP)
        editor.run("answer", GOOD)
        assert handed_in(editor) == 10 and mark(tmp_path).score == 0
        assert editor.check().endswith("you hand in is the one in exercises/01_evaluation.ipynb")


def test_an_editor_that_sends_no_ids_is_told_what_that_means(tmp_path):
    with WithoutIds(tmp_path) as editor:
        editor.run("setup", SETUP)
        editor.run("answer", GOOD)
        assert editor.check() == PASSED
        editor.run("answer", BAD)
        assert editor.check() == FAILED
        editor.run("answer", GOOD)
        assert editor.check().startswith(f"{PASSED}, but edited and deleted cells still count")


def test_in_vs_code(tmp_path):
    as_saved, to_be_sure = f"{PASSED}, as last saved", "to be sure, save this notebook"
    with VSCode(tmp_path) as editor:
        editor.cells |= {
            "setup": SETUP,
            "helper": BACKUP,
            "answer": BLANK,
            "check": f'check("{NAME}")',
        }
        editor.save()
        editor.run("setup")
        editor.run("helper")
        editor.run("answer", BODY)
        assert editor.check().startswith(PASSED) and to_be_sure in editor.said
        assert handed_in(editor) == 10 and editor.check() == as_saved

        editor.run("helper", edit(BACKUP, "def backup", "def renamed"))
        assert editor.check().startswith(FAILED)
        editor.run("helper", BACKUP)
        editor.delete("helper")
        assert editor.check() == as_saved
        assert handed_in(editor) == 0 and editor.check() == FAILED

        editor.run("new helper", BACKUP)
        editor.delete("new helper")
        assert to_be_sure in editor.check()
        assert handed_in(editor) == 0 and editor.check() == FAILED

        editor.run("answer", GOOD)
        editor.cells["answer"] = BAD  # typed, and not run
        assert handed_in(editor) == 0 and editor.check() == FAILED


def test_in_colab(tmp_path):
    with Colab(tmp_path) as editor:
        editor.run("setup", SETUP)
        editor.run("helper", BACKUP)
        editor.run("answer", BODY)
        editor.run("helper", edit(BACKUP, "def backup", "def renamed"))
        assert editor.check() == FAILED
        editor.run("helper", BACKUP)
        assert editor.check().startswith(f"{PASSED}, but a cell that you ran and then deleted")
        editor.send_notebook()
        assert editor.check() == PASSED
        editor.delete("helper")
        editor.send_notebook()
        assert editor.check() == FAILED and handed_in(editor) == 0


def test_an_interrupt_is_one_line_and_leaves_nothing_running(kernel):
    process = psutil.Process(kernel.kernel.provisioner.pid)

    def interrupt():
        while not process.children():
            time.sleep(0.02)
        time.sleep(0.5)
        kernel.kernel.interrupt_kernel()

    kernel.delete(*list(kernel.cells)[1:])
    kernel.run("answer", f"def {NAME}(*_):\n    while True: pass")
    said = kernel.run("check", f'check("{NAME}")', on_start=interrupt)
    assert said == f"The check of {NAME} was interrupted."
    assert process.children() == []
