"""What a learner calls in a notebook."""

from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

from dp_course import checks
from dp_course.grading.marking import mark_submission
from dp_course.grading.modules import Step, imported_by
from dp_course.grading.program import Program
from dp_course.grading.report import as_html, as_text
from dp_course.grading.source import Cell
from dp_course.grading.submission import Submission, read_parts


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
    program = Program("this notebook", [Cell(f"cell [{count}]", text) for count, text in history])
    program.scripts = scripts_beside(program, Path.cwd())
    mark = mark_submission(Submission([program]), [name])[name]
    display({"text/plain": as_text(name, mark), "text/html": as_html(name, mark)}, raw=True)


@contextmanager
def when_ready() -> Iterator[None]:
    """Wrap code that uses an answer, so that the notebook runs while the answer is blank."""
    try:
        yield
    except NotImplementedError:
        print("This cell will show its result once you have written the answer above.")


def scripts_beside(program: Program, folder: Path) -> list[Program]:
    """The scripts in `folder`, if a running notebook imports any of them."""
    steps = (Step(program, index) for index in range(len(program.statements)))
    names = {name for step in steps for name in imported_by(step) if name.isidentifier()}
    packages = [folder / name for name in names - {"dp_course", "lesson_lib"}]
    paths = [path for package in packages for path in package.rglob("*.py")]
    if not paths and not any(package.with_suffix(".py").is_file() for package in packages):
        return []
    paths += folder.glob("*.py")
    return read_parts({path.relative_to(folder).as_posix(): path for path in paths}).programs
