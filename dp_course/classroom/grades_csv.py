"""Write grades.csv, and notice if somebody has edited it since."""

import csv
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dp_course.classroom.adjustments import ADJUSTMENTS
from dp_course.classroom.exports import GRADES, read_grades, read_score
from dp_course.classroom.ledger import Ledger
from dp_course.classroom.results import Result, as_cell, format_score, printable
from dp_course.files import Refused

COLUMNS = ("status", "id", "late", "files", "feedback", "days_late", "penalty_percent", "adjusted")
ABOUT = {"student", *COLUMNS, "submission"}  # the columns that hold no mark


def write_grades(folder: Path, results: Sequence[Result], ids: Sequence[str]) -> None:
    with (folder / GRADES).open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["student", *ids, "total", *COLUMNS, "submission"])
        for result in results:
            entry, cells = result.entry, result.cells
            name, _, id = result.learner if result.adjustment.learner else entry.owner
            about = [result.status, id, result.lateness and "late", entry.files, entry.page]
            about += [format_score(result.days_late), format_score(result.penalty or None)]
            about += ["; ".join(result.adjusted), str(entry.number or "")]
            name, *about = (as_cell(printable(text)) for text in [name, *about])
            table.writerow([name, *(cells[name] for name in [*ids, "total"]), *about])


def refuse_lost_edits(folder: Path, ledger: Ledger, results: Sequence[Result]) -> None:
    """Whatever was typed into the earlier grades.csv must be in these results too."""
    coming = {result.entry.page: result.cells for result in results}
    for row in read_grades(folder) if ledger.written and (folder / GRADES).exists() else []:
        cells = coming.get(row["feedback"], {})
        written = ledger.written.get(row["feedback"], row if row["feedback"] else {})
        for name, typed in ((name, row[name]) for name in row if name not in ABOUT):
            with suppress(ValueError):
                typed = format_score(read_score(typed))
            if typed not in (was := written.get(name, ""), cells.get(name)):
                key = f"points.{name}" if name in ledger.assignment.points else "total"
                raise Refused(
                    f"In {folder / GRADES}, {name} for {printable(row.get('student', ''))} was "
                    f"changed from {was!r} to {typed!r}. To keep a mark, give them `{key}` in "
                    f"{folder / ADJUSTMENTS}. Otherwise change it back, or rename {GRADES}."
                )
