"""Marks an answer from the cells that a running notebook has seen."""

from difflib import get_close_matches
from pathlib import Path

from dp_course import checks
from dp_course.grading.magics import file_magic
from dp_course.grading.marking import mark_submission
from dp_course.grading.modules import Step, find, imported_by
from dp_course.grading.program import Program
from dp_course.grading.report import as_html, as_text
from dp_course.grading.source import Cell
from dp_course.grading.submission import Submission, linked, read_parts


def check(name: str) -> None:
    """Mark the exercise `name`, from the cells that have been run, and show the feedback."""
    from IPython import get_ipython
    from IPython.display import display

    if not isinstance(name, str):
        raise TypeError('give the name of the exercise in quotes, as in check("evaluate_policy")')
    if name not in checks.exercises():
        nearest = get_close_matches(name, checks.exercises(), n=1, cutoff=0)[0]
        raise ValueError(f"there is no exercise {name!r}; did you mean {nearest!r}?")
    shell = get_ipython()
    if shell is None:
        print(f"To mark {name} outside a notebook, run: dp-course check YOUR_FILE")
        return
    history = enumerate(shell.history_manager.input_hist_raw)
    cells = [Cell(f"cell [{count}]", text) for count, text in history]
    notebook = Program("this notebook", cells, checks.chapter_of(name))
    notebook.is_history = True
    mark = mark_submission(work_in(notebook, Path.cwd()), [name])[name]
    display({"text/plain": as_text(name, mark), "text/html": as_html(name, mark)}, raw=True)


def work_in(notebook: Program, folder: Path) -> Submission:
    """A running notebook, and the scripts that it imports or runs from `folder`."""
    steps = (Step(notebook, index) for index in range(len(notebook.statements)))
    modules = {name for step in steps for name in imported_by(step)}
    tops = {name for name in modules if name.isidentifier()} - {"dp_course", "lesson_lib"}
    magics = filter(None, (file_magic(statement.node) for statement in notebook.statements))
    names = [*(f"{top}.py" for top in tops), *(magic.path for magic in magics)]
    names += (name for top in tops for name in scripts_in(folder, f"{top}/**/*.py"))
    beside = Submission()
    if names := [name for name in names if name.endswith(".py") and (folder / name).is_file()]:
        names += scripts_in(folder, "*.py")  # which those may import in turn
        beside = read_parts({name: folder / name for name in names})
    notebook.scripts = beside.programs
    # An answer imported from a script of one's own counts, as it will when both are handed in.
    own = filter(None, (find(tuple(name.split(".")), notebook) for name in sorted(modules)))
    return Submission(linked([notebook, *own], beside.programs), beside.problems)


def scripts_in(folder: Path, pattern: str) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in folder.glob(pattern)]
