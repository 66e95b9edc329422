"""Any term's history of commands gives the totals of a reference model, in every layout."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from random import Random

import pytest

from tests.classroom import instructor
from tests.classroom.helpers import as_zip, handed_in
from tests.classroom.instructor import IDS, POINTS, when, write

STEPS = 12


@dataclass
class Work:
    learner: str
    right: int  # how many exercises, from the first
    remark: str
    true_days: int
    days: int | None = None  # late, if the results have been told
    override: int | None = None  # of greedy_policy
    withdrawn: bool = False


def reference(own, points, extension, override):
    """One learner's total, from their work in the order that it was given. None if it asks."""
    live = [work for work in own if not work.withdrawn]
    if override is not None and live != own[:1]:
        return None
    known, unknown = [], []
    for work in live:
        marks = {name: points[name] * (n < work.right) for n, name in enumerate(POINTS)}
        marks["greedy_policy"] = work.override or override or marks["greedy_policy"]
        days = max(0, (work.days or 0) - extension)
        earned = round(sum(marks.values()) * (10 - days) / 10, 2) if days <= 3 else 0
        (unknown if work.days is None else known).append(earned)
    return max(known) if max(known, default=-1) >= max(unknown, default=-1) else None


class Term:
    def __init__(self, layout, seed, run):
        self.layout, self.random, self.run = layout, Random(seed), run
        self.points, self.extensions, self.overrides = dict(POINTS), {}, {}
        self.faulty = []  # the exercise whose check is wrong, until a regrade
        self.uploads = []  # (days late, work), as the learners sent them
        self.kept = {}  # the work that the results were given, by its number there
        self.timed = set()  # the numbers whose time is in the adjustments
        write({"c.csv": instructor.GRADEBOOK, "m.csv": instructor.worksheet({})})

    def upload(self):
        learner = self.random.choice(list(IDS))
        earlier = [each for each in self.uploads if each[1].learner == learner]
        days = (earlier[-1][0] if earlier else 0) + self.random.choice([0, 0, 1, 2])
        work = Work(learner, self.random.randint(0, 3), str(len(self.uploads)), days)
        if earlier and earlier[-1][1].days is not None and self.random.random() < 0.2:
            work = earlier[-1][1]  # the same code again
        self.uploads.append((days, work))

    def lay_out(self, latest):
        """Write the uploads under new names, as a folder or a zip."""
        files, file = {}, f"{self.random.randrange(3)}"
        for at in latest:
            days, work = self.uploads[at]
            source = instructor.code(work.right, work.remark)
            if self.layout == "canvas":
                files[instructor.canvas_name(work.learner, days, 500 + at, f"{file}.py")] = source
            elif self.layout == "moodle":
                files[instructor.moodle_name(work.learner, f"{file}.py")] = source
            else:
                files[f"{file}-{len(files)}.zip"] = handed_in(work.learner, source)
        shutil.rmtree("in", ignore_errors=True)
        if self.random.random() < 0.5:
            write({"in/all.zip": as_zip(files)})
            return "in/all.zip"
        write({f"in/{name}": content for name, content in files.items()})
        return "in"

    def give(self):
        """Add the newest work. Some may be missing, or Moodle's worksheet may be the last one."""
        for _ in range(self.random.randint(1, 3)):
            self.upload()
        latest = list({work.learner: at for at, (_, work) in enumerate(self.uploads)}.values())
        is_fresh = self.random.random() < 0.6
        if self.layout != "moodle":
            latest = self.random.sample(latest, self.random.randint(1, len(latest)))
        elif is_fresh:
            rows = {self.uploads[at][1].learner: (self.uploads[at][0], at) for at in latest}
            write({"m.csv": instructor.worksheet(rows)})
        path, given = self.lay_out(latest), [self.uploads[at] for at in latest]
        new = [work for _, work in given if work not in self.kept.values()]
        if self.layout == "moodle" and is_fresh:  # the same code came later: the results ask when
            self.timed |= {
                n
                for n, w in self.kept.items()
                for days, work in given
                if work is w and days > w.true_days
            }
        for days, work in (each for each in given if each[1].days is None):
            if (self.layout == "canvas" and not days) or (self.layout == "moodle" and is_fresh):
                work.days = days
            elif self.layout == "folder" and not self.kept:
                work.days = 0
        if self.layout == "folder" and len(new) == 1 and is_fresh:
            path += f" --handed-in {when(new[0].true_days)}"
            new[0].days = new[0].true_days
        return path, new

    def adjust(self):
        number, learner = self.random.choice([(n, w.learner) for n, w in self.kept.items()])
        work = self.kept[number]
        match self.random.randrange(6):
            case 0:
                work.withdrawn = not work.withdrawn
            case 1:
                self.extensions[learner] = self.random.randint(0, 3)
            case 2:
                self.overrides[learner] = self.random.choice([None, 1, 4])
            case 3:  # as the results ask when an override may be for other work
                work.override, self.overrides[learner] = self.overrides.get(learner) or 3, None
            case _:
                work.days = work.true_days
                self.timed.add(number)

    def write_decisions(self):
        lines = []
        for learner in {work.learner for work in self.kept.values()}:
            lines += [f'["{learner}"]', f"due = {when(self.extensions.get(learner, 0) + 1 / 24)}"]
            lines += [f"points.greedy_policy = {n}" for n in [self.overrides.get(learner)] if n]
        for number, work in self.kept.items():
            lines += [f'["{work.learner}".{number}]', f"withdrawn = {str(work.withdrawn).lower()}"]
            lines += [f"points.greedy_policy = {work.override}"] if work.override else []
            lines += [f"handed_in = {when(work.days)}"] if number in self.timed else []
        write({"hw.toml": instructor.homework(self.points)})
        write({"out/adjustments.toml": "\n".join(lines)} if lines else {})

    def step(self):
        """Run one command, and return what it said."""
        path, new = self.give() if not self.kept or self.random.random() < 0.5 else ("", [])
        for _ in range(self.random.randint(0, 2) if self.kept else 0):
            self.adjust()
        command = f"update out {path}"
        if not self.kept or self.random.random() < 0.4:
            self.points[self.random.choice(list(POINTS))] = self.random.randint(5, 12)
            self.faulty[:] = self.random.sample(list(POINTS), self.random.randint(0, 1))
            command = f"grade {path} --out out --assignment hw.toml"
        self.write_decisions()
        exports = {"canvas": "--canvas c.csv --penalty-by dp-course", "moodle": "--moodle m.csv"}
        said = self.run(f"{command} {exports.get(self.layout, '')}")
        added = {learner_of(row): int(row["submission"]) for row in by_number(instructor.rows())}
        self.kept |= {added[work.learner]: work for work in new}
        assert len(self.kept) == len(instructor.rows())
        return said

    def expected(self):
        totals, points = {}, self.points | dict.fromkeys(self.faulty, 0)
        for learner in {work.learner for work in self.kept.values() if not work.withdrawn}:
            own = [work for work in self.kept.values() if work.learner == learner]
            decisions = self.extensions.get(learner, 0), self.overrides.get(learner)
            totals[learner] = reference(own, points, *decisions)
        return totals


def by_number(rows):
    return sorted(rows, key=lambda row: int(row["submission"]))


def learner_of(row):
    return next(name for name, id in IDS.items() if row["student"] == name or row["id"] == str(id))


@pytest.mark.parametrize("layout", ["folder", "canvas", "moodle"])
@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.thorough) for n in range(3, 60))]
)
def test_every_history_gives_the_reference_totals(layout, seed, run, monkeypatch):
    term, before = Term(layout, seed, run), {}
    instructor.mark_by_reading(monkeypatch, term.faulty)
    for _ in range(STEPS):
        said, expected = term.step(), term.expected()
        rows = [row for row in instructor.rows() if not re.match("super|withdrawn", row["status"])]
        found = [(learner_of(row), float(row["total"]) if row["total"] else None) for row in rows]
        assert sorted(found) == sorted(expected.items())
        if layout != "folder":
            scale = 26 / sum(term.points.values())
            grades = {name: n * scale for name, n in expected.items() if n is not None}
            assert instructor.imported(layout) == pytest.approx(grades, abs=0.0051)
        for learner in (
            each for each in before if before[each] != expected.get(each, before[each])
        ):
            was, now = (
                f"{n:g}" if n is not None else "no total"
                for n in (before[learner], expected[learner])
            )
            name = ", ".join(learner.split()[::-1]) if layout == "canvas" else learner
            assert re.search(rf"^{name} had {was}, and now has {now}\b", said, re.M)
        before = expected
    assert not list(Path().glob(".unfinished*"))
