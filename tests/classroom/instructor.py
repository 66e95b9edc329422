"""An instructor's files, and a marker that reads its verdicts in the work and runs nothing."""

import csv
from datetime import datetime, timedelta
from pathlib import Path

from dp_course.classroom import grade, pool
from dp_course.spec.feedback import Mark
from tests.classroom.helpers import put

DUE = datetime.fromisoformat("2027-02-01T23:59:00-05:00")
POINTS = {"evaluate_policy": 10, "greedy_policy": 8, "value_iteration": 8}
IDS = {"Ada King": 11, "Bo Li": 12, "Cy Orr": 13}
GRADEBOOK = "Student,ID,Section,DP (8)\nPoints Possible,,,26\n" + "".join(
    f'"{", ".join(name.split()[::-1])}",{id},A,\n' for name, id in IDS.items()
)


def mark_by_reading(monkeypatch, faulty=()):
    """The checks of the `faulty` exercises fail every answer."""

    def verdicts(course, submission, *_):
        code = "\n".join(each.code for each in submission.documents)
        return {
            name: Mark("passed", most, most, ())
            if f"{name} = True" in code and name not in faulty
            else Mark("failed" if name in code else "not_attempted", 0, most, ())
            for name, most in course.points.items()
        }

    def mark_here(mark, entries, *_):
        yield from map(mark, entries)

    monkeypatch.setattr(pool, "mark_in_process", verdicts)
    monkeypatch.setattr(grade, "mark_all", mark_here)
    monkeypatch.setattr(grade, "bubblewrap", lambda _: [])


def homework(points=POINTS, title="Homework 2"):
    lines = [f'title = "{title}"', f"due = {DUE.isoformat()}", "[points]"]
    lines += [f"{name} = {most}" for name, most in points.items()]
    return "\n".join([*lines, "[late]", "percent_per_day = 10", "max_days = 3"])


def code(right, remark=""):
    """Work whose first so many exercises are right. It earns 0, 10, 18 or 26."""
    return "".join(f"{name} = {n < right}\n" for n, name in enumerate(POINTS)) + f"# {remark}"


def when(days_late):
    return (DUE + timedelta(days=days_late, hours=-1)).isoformat()


def canvas_name(learner, days_late, attachment, file="hw.py"):
    name = "".join(learner.lower().split()[::-1])
    return f"{name}{'_LATE' * (days_late > 0)}_{IDS[learner]}_{attachment}_{file}"


def moodle_name(learner, file="hw.py"):
    return f"{learner}_{IDS[learner]}_assignsubmission_file/{file}"


def worksheet(uploads):
    """`uploads` has the days late and the minute of each learner's latest, if they have one."""
    lines = ["Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)"]
    for name, id in IDS.items():
        status, modified = "No submission - Assignment is overdue by: 1 hour", "-"
        if name in uploads:
            days, minute = uploads[name]
            status = "Submitted for grading" + f" - {days - 1} days 23 hours late" * (days > 0)
            modified = f"{DUE + timedelta(days, hours=-2, minutes=minute):%A, %d %B %Y, %I:%M %p}"
        lines.append(f'Participant {id},{name},{status},,26.00,"{modified}"')
    return "\n".join(lines)


def write(files):
    put(Path(), files)


def adjust(text):
    write({"out/adjustments.toml": text})


def rows(file="grades.csv"):
    return list(csv.DictReader(Path("out", file).read_text("utf-8").splitlines()))


def totals():
    """Those that count, under the names in grades.csv."""
    counted = [row for row in rows() if not row["status"].startswith(("superseded", "withdrawn"))]
    assert len({(row["student"], row["id"]) for row in counted}) == len(counted)
    return {row["student"]: row["total"] for row in counted}


def imported(platform):
    """The grades in the file to import, by learner."""
    names = {str(id): name for name, id in IDS.items()}
    id, grade = ("ID", "DP (8)") if platform == "canvas" else ("Identifier", "Grade")
    graded = [row for row in rows(f"{platform}.csv") if row[id] and row[grade]]
    return {names[row[id].split()[-1]]: float(row[grade]) for row in graded}
