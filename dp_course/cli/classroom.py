"""The subcommands that grade a class: grade, update and gradescope."""

import argparse
import signal
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import psutil

from dp_course.classroom.gradescope import write_autograder
from dp_course.cli.options import (
    Commands,
    add_assignment,
    add_seed,
    add_selection,
    at_least,
    chosen,
    existing,
)
from dp_course.files import Refused

TIME_EXAMPLE = "2027-02-03T09:30-05:00"


def add_commands(commands: Commands) -> None:
    command = commands.add_parser("grade", help="grade a class, or mark all its results again")
    add_selection(command)
    command.add_argument("--out", type=Path, required=True, help="the folder for the results")
    add_marking(command)
    command.set_defaults(regrade=True)

    command = commands.add_parser("update", help="add work to results, and apply adjustments.toml")
    command.add_argument(
        "out", type=existing, metavar="RESULTS", help="the folder that grade wrote"
    )
    add_assignment(command, "the assignment again, if you have corrected it")
    add_marking(command)
    command.set_defaults(regrade=False, chapters=[], exercises=[])

    command = commands.add_parser("gradescope", help="write an autograder zip")
    add_selection(command)
    add_seed(command)
    command.add_argument("--out", type=Path, default=Path("autograder.zip"), metavar="ZIP")
    command.set_defaults(run=run_gradescope)


def add_marking(command: argparse.ArgumentParser) -> None:
    """The options that grade and update share."""
    command.add_argument(
        "path", type=existing, nargs="?", metavar="WORK", help="a file, a folder or a bulk download"
    )
    command.add_argument("--handed-in", type=moment, metavar="TIME", help=f"such as {TIME_EXAMPLE}")
    add_seed(command)
    command.add_argument("--jobs", type=at_least(1), default=processors(), help="how many at once")
    platform = command.add_mutually_exclusive_group()
    platform.add_argument("--canvas", type=existing, metavar="CSV", help="a gradebook to fill in")
    platform.add_argument("--moodle", type=existing, metavar="CSV", help="a worksheet to fill in")
    command.add_argument("--column", default="", help="the heading of the column to fill in")
    command.add_argument(
        "--penalty-by", choices=["dp-course", "canvas"], help="which takes off late penalties"
    )
    command.add_argument(
        "--no-isolation", action="store_true", help="run learners' code with all your own rights"
    )
    command.set_defaults(run=run_marking, seed=None)


def run_marking(options: argparse.Namespace) -> int:
    from dp_course.classroom.grade import Request, grade  # a learner need not wait for Jinja

    if options.column and not (options.canvas or options.moodle):
        raise Refused("--column needs --canvas or --moodle.")
    if options.penalty_by and not options.canvas:
        raise Refused("--penalty-by needs --canvas.")
    options.assignment = chosen(options) if options.regrade or options.assignment else None
    options.out = options.out.resolve()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # tidy up, as after Ctrl-C
    print(grade(Request(*(getattr(options, name) for name in Request._fields))))
    return 0


def run_gradescope(options: argparse.Namespace) -> int:
    assignment = chosen(options)
    write_autograder(options.out, assignment, options.seed)
    points = assignment.course().total
    print(f"Upload {options.out} as the autograder, and set the autograder's points to {points:g}.")
    if not any([options.assignment, options.chapters, options.exercises]):
        print("It marks the whole course. If you set only a part, name that with --chapters.")
    return 0


def moment(text: str) -> datetime:
    with suppress(ValueError):
        if (time := datetime.fromisoformat(text)).tzinfo:
            return time
    raise argparse.ArgumentTypeError(f"give a time with its offset from UTC, as in {TIME_EXAMPLE}")


def processors() -> int:
    own = psutil.Process()
    return len(own.cpu_affinity()) if hasattr(own, "cpu_affinity") else psutil.cpu_count() or 1
