"""What the instructor is told: what needs their attention, and whose totals have changed."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from dp_course.classroom.adjustments import ADJUSTMENTS
from dp_course.classroom.ledger import Ledger
from dp_course.classroom.results import Result
from dp_course.spec.course import Course


def wrong_assignment(course: Course, results: Sequence[Result]) -> tuple[str, bool]:
    """Any sign that the class was not set these exercises, and whether to hold back its grades.

    Learners are given an assignment file. So if nobody holds one of its exercises, 0 is right.
    """
    work = [each for each in results if each.counts and each.entry.number and not each.entry.cause]
    tried = [set(map(course.chapter_of, each.attempted)) for each in work if each.attempted]
    held = {name for each in work for name in each.entry.marks if name not in each.entry.lacks}
    if len(work) > 1 and not tried:
        return "No submission answers any exercise that is set. Is it the right assignment?", True
    is_whole = not course.title and course.chapters.keys() == course.contents.keys()
    counts = {chapter: sum(chapter in each for each in tried) for chapter in course.chapters}
    rare = [chapter for chapter in counts if is_whole and 2 * counts[chapter] < len(tried)]
    lacked = [k for k in course.points if k not in held and course.chapter_of(k) not in rare]
    if not (work and (lacked or rare)):
        return "", False
    said = [f"No submission even holds {', '.join(lacked)}."] if lacked else []
    said += [f"Most of the class attempted nothing in {', '.join(rare)}."] if rare else []
    said.append("If those were not set, grade with an --assignment that lists just what was.")
    is_unset = bool(lacked) or any(counts[chapter] == 0 for chapter in rare)
    return " ".join(said), is_unset and not course.title


def concerns(ledger: Ledger, results: Sequence[Result]) -> Iterator[str]:
    live, by_name = [each for each in results if not each.adjustment.withdrawn], defaultdict(list)
    for result in live:
        if said := concern(result):
            yield f"{result.label}: {said}"
        if not (result.entry.owner.platform or result.adjustment.learner):
            by_name[result.label].append(result.entry.described)
    for label in (label for label in by_name if len(by_name[label]) > 1):
        yield (
            f"{label} has different submissions, and the higher total counts. If one is a "
            f"namesake's, give it a `learner` in {ADJUSTMENTS}: {'; '.join(by_name[label])}."
        )
    yield from ledger.notes
    assumed = sum(each.entry.came == "assumed" and each.days_late is None for each in live)
    if assumed and ledger.late_rule:
        yield (
            f"{assumed} of the submissions came with no hand-in time, and are taken to be on "
            f"time. For any that was late, give `handed_in` in {ADJUSTMENTS}."
        )


def concern(result: Result) -> str:
    if result.obstacle:  # no time would lift a superseded total, but missing marks might
        return result.status if result.counts or not result.question else ""
    points, total, files = result.adjustment.points, result.adjustment.total, result.entry.files
    moves = [(name, result.marks[name].score or 0, points[name]) for name in points]
    moves.append(("the total", result.after_penalty, result.earned))
    if lowered := [f"{what} from {old:g} to {new:g}" for what, old, new in moves if new < old]:
        return f"{ADJUSTMENTS} lowers {', and '.join(lowered)}, in {files}."
    is_blank = result.counts and not result.attempted and not points and total is None
    return f"0, because {files} holds no answer. Is it the wrong file?" if is_blank else ""


def changes(ledger: Ledger, results: Sequence[Result], new: Collection[int]) -> Iterator[str]:
    """A line for each new submission, and for each learner whose total is not what was written."""
    before = {ledger.roster.person(owner): (owner.name, total) for owner, total in ledger.totals}
    for result in results:
        total, remarks = result.cells["total"], "; ".join(result.remarks)
        now = f"{total or 'no total'}{f' ({remarks})' if remarks else ''}."
        person, is_new = ledger.roster.person(result.learner), result.entry.number in new
        if is_new:
            yield f"Added submission {result.entry.number}, of {result.label}: {now}"
        if result.counts and (person in before or not is_new):
            _, had = before.pop(person, ("", ""))
            if had != total:
                yield f"{result.label} had {had or 'no total'}, and now has {now}"
    for name, total in before.values():
        yield f"{name} had {total or 'no total'}, and now has no submission that counts."
