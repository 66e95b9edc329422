"""Mark a submission: choose each answer, run it in the worker, and judge what comes back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import PurePosixPath

import numpy as np

from dp_course import checks
from dp_course.grading.answer import Answer
from dp_course.grading.diagnosis import diagnose
from dp_course.grading.program import Program
from dp_course.grading.readings import other_readings
from dp_course.grading.runner import Reply, Runner
from dp_course.grading.submission import Submission
from dp_course.kinds.comparing import show
from dp_course.kinds.exercise import Case, Exercise, Function
from dp_course.kinds.feedback import Block, Comparison, Diagnosis, Listing, Mark, Status, Wrong
from dp_course.kinds.questions import Question

FILE_RULE = (
    "the chapter's own notebook wins, then a file outside any inner zip, "
    "then the name that comes last alphabetically"
)
MAX_ROWS = 12  # of a model that is worth printing


def mark_submission(
    submission: Submission,
    ids: Iterable[str] | None = None,
    seed: int = 0,
    prefix: Sequence[str] = (),
) -> dict[str, Mark]:
    """Mark the exercises `ids`, or all. `seed` draws the test models; see Runner for `prefix`."""
    marks = {}
    with Runner(prefix) as runner:
        for name in checks.exercises() if ids is None else ids:
            exercise = checks.exercises()[name]
            try:
                marks[name] = mark_exercise(exercise, submission, runner, seed)
            except Exception as error:  # our fault must not become the learner's zero
                runner.stop()
                cause = f"The grader failed, so there is no mark. {type(error).__name__}: {error}"
                marks[name] = Mark("grader_error", None, exercise.points, (cause,))
    return marks


def no_points(exercise: Exercise, status: Status, *feedback: Block) -> Mark:
    return Mark(status, 0, exercise.points, feedback)


def mark_exercise(exercise: Exercise, submission: Submission, runner: Runner, seed: int) -> Mark:
    name = exercise.id
    holders = [each for each in submission.programs if each.definitions(name, exercise.starter)]
    if not holders:
        if submission.problems:  # the answer may be in the file that we could not read
            return Mark("grader_error", None, exercise.points, tuple(submission.problems))
        if importers := [each.name for each in submission.programs if name in each.imported]:
            why = f"`{name}` is imported. Only your own definition counts as an answer."
            return replace(no_points(exercise, "not_attempted", why), file=importers[0])
        todo = "Repair" if exercise.starter else "Fill in"
        return no_points(exercise, "not_attempted", f"{todo} `{name}`, then check again.")

    def rank(program: Program) -> tuple[bool, int, list[str], str]:
        path = PurePosixPath(program.name.casefold())
        stems = [PurePosixPath(part).stem for part in reversed(path.parts)]
        own = program.chapter == checks.chapter_of(name)
        return own, -str(path).count(".zip/"), stems, program.name

    holders.sort(key=rank, reverse=True)
    for program in holders:
        mark = mark_program(exercise, program, runner, seed)
        if mark.status != "not_attempted":
            break
    notes = list(submission.problems)
    if others := [other.name for other in holders if other is not program]:
        notes.append(f"Marked from {program.name}, not from {', '.join(others)}: {FILE_RULE}.")
    return replace(mark, feedback=(*mark.feedback, *notes), file=program.name)


def mark_program(exercise: Exercise, program: Program, runner: Runner, seed: int) -> Mark:
    definitions = program.definitions(exercise.id, exercise.starter)
    own = [index for index in definitions if program.statements[index].node]
    last = program.statements[definitions[-1]]
    broken = Listing(last.error, last.quote(last.error_line))
    if not own:
        return no_points(exercise, "failed", "Python cannot read your answer.", broken)
    mark = mark_with_helpers(Answer(exercise, program, own, runner, {}), seed)
    if mark.status in ("failed", "timed_out") and isinstance(exercise, Function):
        again = (
            mark_with_helpers(Answer(exercise, program, counted, runner, {}, reading), seed)
            for counted, reading in other_readings(program, exercise.id, own)
        )
        mark = next((other for other in again if other.status == "passed"), mark)
    if last.error:
        note = "Python cannot read your latest version, so this mark is for the one before."
        return replace(mark, feedback=(*mark.feedback, note, broken))
    return mark


def mark_with_helpers(answer: Answer, seed: int) -> Mark:
    """Let the course's versions stand in for earlier exercises, so that no fault costs twice."""
    _, read = answer.needed
    stand_ins = {name: checks.stand_in(name) for name in answer.exercise.builds_on if name in read}
    if not stand_ins:
        return mark_answer(answer, seed)[0]
    mark, raised = mark_answer(replace(answer, stand_ins=stand_ins, failures={}), seed)
    if raised:  # the learner's own helpers may return lists, which compare differently
        lists = replace(answer, stand_ins=stand_ins, as_lists=True, failures={})
        second, still_raised = mark_answer(lists, seed)
        mark, raised = (mark, True) if still_raised else (second, False)
    if mark.status != "passed" and any(map(answer.program.definitions, stand_ins)):
        missing = {n: f for n, f in stand_ins.items() if not answer.program.definitions(n)}
        as_written, _ = mark_answer(replace(answer, stand_ins=missing), seed)
        if as_written.status == "passed" or raised:
            return as_written
    names = " and ".join(f"`{name}`" for name in stand_ins)
    note = f"It was run with the course's {names}, so that no earlier slip costs you twice."
    return replace(mark, feedback=(*mark.feedback, note))


def mark_answer(answer: Answer, seed: int) -> tuple[Mark, bool]:
    """The mark, and whether the answer raised an exception."""
    exercise = answer.exercise
    reply = answer.load()
    if reply is None and isinstance(exercise, Function):
        return mark_function(exercise, answer, seed)
    reply = reply or answer.call(None, exercise.seconds)
    if reply.kind != "value":
        return mark_stopped(answer, reply), reply.kind == "error"
    assert isinstance(exercise, Question)
    try:
        share, feedback = exercise.judge(reply.value)
    except Wrong as wrong:
        share, feedback = 0, wrong.feedback
    if share == 1:
        return Mark("passed", exercise.points, exercise.points, tuple(feedback)), False
    score = round(share * exercise.points, 2)
    return Mark("failed", score, exercise.points, (*feedback, exercise.section)), False


@lru_cache(maxsize=128)
def drawn(cases: Callable[..., Iterable[Case]], name: str, seed: int) -> list[Case]:
    """An exercise's cases, drawn once for a whole class."""
    return list(cases(np.random.default_rng([seed, *name.encode()])))


def mark_function(exercise: Function, answer: Answer, seed: int) -> tuple[Mark, bool]:
    cases = drawn(exercise.cases, exercise.id, seed)
    replies, remarks = [], []
    for case in cases:
        reply = answer.call(case, exercise.seconds)
        replies.append(reply)
        if reply.kind != "value":
            mark = mark_stopped(answer, reply)
            break
        try:
            remarks.append(exercise.judge(case, reply.value))
        except Wrong as wrong:
            mark = no_points(exercise, "failed", *wrong.feedback)
            break
    else:
        said = (f"Right in all {len(cases)} tests.", *dict.fromkeys(filter(None, remarks)))
        return Mark("passed", exercise.points, exercise.points, said), False
    if reply.kind in ("blank", "borrowed"):
        return mark, False

    feedback = [f"It fails on {case.title}.", *describe(case), *mark.feedback]
    mistake = diagnose(exercise, answer, cases, replies)
    if reply.kind == "value" and not case.grid:
        feedback += drawn_on_grid(exercise, answer, cases[len(replies) :])
    if mistake:
        feedback.insert(0, Diagnosis(mistake.text))
    feedback.append(mistake.section if mistake else exercise.section)
    named = mistake.id if mistake else None
    return replace(mark, feedback=tuple(feedback), mistake=named), reply.kind == "error"


def drawn_on_grid(exercise: Function, answer: Answer, later: Sequence[Case]) -> list[Block]:
    """The same answer on a gridworld, where the pattern of the errors can be seen."""
    case = next((case for case in later if case.grid), None)
    if case:
        reply = answer.call(case, exercise.seconds / 15)  # only a picture is at stake
        try:
            if reply.kind == "value":
                exercise.judge(case, reply.value)
        except Wrong as wrong:
            pictures = [block for block in wrong.feedback if isinstance(block, Comparison)]
            return [f"On {case.title}:", *pictures] if pictures else []
    return []


def mark_stopped(answer: Answer, reply: Reply) -> Mark:
    """The mark for an answer that gave no value."""
    exercise = answer.exercise
    if reply.kind == "blank":
        line = answer.line_of(reply, "Still to write")
        return no_points(exercise, "not_attempted", "The answer is not finished.", *line)
    if reply.kind == "borrowed":
        why = (
            f"Your answer hands the work to the library's `{reply.text}`. That earns nothing: "
            "the exercise is to write this step yourself."
        )
        return no_points(exercise, "failed", why)
    if reply.kind == "timeout":
        why = f"It was stopped after {exercise.seconds:g} seconds. Can every loop end?"
        return no_points(exercise, "timed_out", why, *answer.line_of(reply, "It was at"))
    line = answer.line_of(reply, "Raised at")
    return no_points(exercise, "failed", reply.text, *line, *answer.causes())


def describe(case: Case) -> list[Block]:
    """The arguments of a case, written so that they can be pasted into a cell."""
    lines = []
    for name, value in case.args.items():
        if isinstance(value, dict) and value and all(isinstance(v, dict) for v in value.values()):
            if sum(map(len, value.values())) > MAX_ROWS:
                lines.append(f"# {name} has {len(value)} states: too many to print")
                continue
            lines.append(f"{name} = {{  # (probability, next_state, reward, terminated)")
            for state, actions in value.items():
                rows = f",\n{' ' * (len(repr(state)) + 7)}".join(
                    f"{action!r}: {outcomes!r}" for action, outcomes in actions.items()
                )
                lines.append(f"    {state!r}: {{{rows}}},")
            lines.append("}")
        elif not isinstance(value, np.ndarray):
            lines.append(f"{name} = {show(value)}")
        elif value.size <= 2 * MAX_ROWS:
            lines.append(f"{name} = np.array({value.tolist()})")
        else:
            lines.append(f"# {name} has the shape {value.shape}: too large to print")
    return [Listing("Given", "\n".join(lines))] if lines else []
