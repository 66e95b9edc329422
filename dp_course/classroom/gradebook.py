"""Write the file to import into Canvas or Moodle."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

from dp_course.classroom.exports import Export, plain, points
from dp_course.classroom.results import Result, as_cell
from dp_course.classroom.roster import Roster

CANVAS_IDENTITY = {
    *("student", "lastname", "firstname", "id", "sis user id", "sis login id"),
    *("integration id", "root account", "section"),
}


def fill_in(export: Export, results: Sequence[Result], most: float, path: Path) -> Iterator[str]:
    """Write the file to import, and yield what the instructor must know. `most` is full marks."""
    roster, header, matched = Roster(export.platform, export.learners), export.rows[0], {}
    if (theirs := points(export.maximum)) != most:
        yield (
            f"In {path.name}, totals out of {most:g} are scaled to the {theirs:g} points of "
            f"{header[export.column]!r}."
        )
    for result in (result for result in results if result.counts):
        if len(found := roster.find(result.learner)) == 1:
            matched[found[0].owner] = result
        else:
            why = f"matches {len(found)} rows" if found else "matches no row"
            yield f"Not in {path.name}: {result.label} ({result.entry.files}) {why}."
    of_learners = {id(learner.row) for learner in export.learners}
    rows = [row for row in export.rows if id(row) not in of_learners]
    for learner in export.learners:
        row = [as_cell(cell) if at in export.typed else cell for at, cell in enumerate(learner.row)]
        grade, before = "", row[export.column].strip()
        if own := matched.get(learner.owner):
            grade, note = grade_for(own.total and own.total / most, before, export.maximum)
            yield from [f"In {path.name}, {own.label} {note}."] if note else []
        row[export.column] = grade or before
        # Canvas imports every cell, even an empty one, over any grade given since the export.
        rows += [row] if grade or export.platform == "moodle" else []
    if absent := [each.owner.name for each in export.learners if each.owner not in matched]:
        yield f"No submission was matched to these learners: {'; '.join(absent)}"
    if export.platform == "canvas":
        columns = [at for at, heading in enumerate(header) if plain(heading) in CANVAS_IDENTITY]
        rows = [[row[at] for at in [*columns, export.column]] for row in rows]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=export.delimiter).writerows(filter(any, rows))


def grade_for(share: float | None, before: str, maximum: str) -> tuple[str, str]:
    """The grade as the platform writes numbers, if there is to be one, and anything unusual."""
    if before.upper() == "EX":
        return "", "is given no grade, being excused"
    if share is None:
        return "", "is given no grade, for want of a total"
    grade = f"{share * points(maximum):.2f}"
    note = f"had {before}, and now has {grade}" * bool(before and points(before) != float(grade))
    return grade.replace(".", ",") if maximum.rfind(",") > maximum.rfind(".") else grade, note
