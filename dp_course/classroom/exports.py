"""Read tables of grades: a Canvas gradebook, a Moodle grading worksheet, or our own."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from dp_course.files import Refused

GRADES = "grades.csv"
MAX_BYTES = 50 * 2**20
MAX_PREAMBLE = 20  # rows above the header
PARTICIPANT = re.compile(r"(\D+?)\s*(\d+)")  # "Participant 123", in any language
SECONDS = {"sec": 1, "min": 60, "hour": 3600, "day": 86400, "year": 365 * 86400}
DURATION = rf"(\d+) ({'|'.join(SECONDS)})s? "

Rows = list[list[str]]


class Owner(NamedTuple):
    name: str
    platform: str = ""  # "canvas" or "moodle", which gave the `id`
    id: str = ""


class Learner(NamedTuple):
    owner: Owner
    logins: Sequence[str]
    row: Sequence[str] = ()  # of the export itself
    status: str = ""  # of their latest upload, if Moodle gives it in English
    stamp: str = ""  # when Moodle says that it was last changed, in no known zone

    @property
    def seconds_late(self) -> int | None:
        """Read "Submitted for grading - 1 day 2 hours late", in which Moodle has rounded down."""
        if late := re.search(rf"(?:{DURATION})+late\b", self.status):
            return 1 + sum(int(n) * SECONDS[unit] for n, unit in re.findall(DURATION, late[0]))
        return 0 if self.status.startswith(("submitted", "draft")) else None


@dataclass(frozen=True)
class Export:
    path: Path
    platform: str
    rows: Rows
    learners: Sequence[Learner]
    column: int  # to fill in
    maximum: str  # of that column, as the platform wrote it
    typed: Sequence[int]  # columns of text that learners can choose
    delimiter: str

    def __post_init__(self) -> None:
        if not points(self.maximum) > 0:
            raise Refused(
                f"In {self.path}, the maximum for {self.rows[0][self.column]!r} is "
                f"{self.maximum!r}. Marks are scaled to it, so it must be a plain number above 0."
            )


def plain(heading: str) -> str:
    return " ".join(heading.split()).casefold()


def read_table(path: Path, is_header: Callable[[Rows], bool], what: str) -> tuple[Rows, str]:
    """The rows from the header on, and their delimiter. `is_header` sees a row and the next."""
    if path.stat().st_size > MAX_BYTES:
        raise Refused(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB.")
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        advice = 'Use the file as it was downloaded, or save it as "CSV UTF-8".'
        raise Refused(f"{path} is not UTF-8 text. {advice}") from error
    csv.field_size_limit(MAX_BYTES)  # Moodle's worksheet includes any text handed in
    for delimiter in ",;\t":
        table = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        rows = [row for row in table if any(cell.strip() for cell in row)]
        for start in range(min(len(rows), MAX_PREAMBLE)):
            if len(rows[start]) > 2 and is_header(rows[start : start + 2]):
                return padded(path, rows[start:]), delimiter
    raise Refused(f"{path} is not {what}.")


def padded(path: Path, rows: Rows) -> Rows:
    width = max(index for index, heading in enumerate(rows[0]) if heading.strip()) + 1
    for row in rows:
        if any(cell.strip() for cell in row[width:]):
            raise Refused(f"In {path}, the row of {row[0]!r} has more cells than the header.")
    return [(row + [""] * width)[:width] for row in rows]


def choose(path: Path, header: list[str], wanted: str, among: Sequence[int]) -> int:
    """The column that `wanted` names, with or without Canvas's number; or the only one."""
    found = [
        index
        for index in among
        if not wanted
        or plain(wanted) in (plain(header[index]), plain(header[index].rpartition("(")[0]))
    ]
    if len(found) != 1:
        options = ", ".join(repr(header[index]) for index in found or among) or "none"
        raise Refused(f"Say which column of {path} to fill, with --column. It has: {options}.")
    return found[0]


def points(maximum: str) -> float:
    """Read 100, 100.00, 100,00 or 1,000.00. NaN stands for anything else, such as 1,000."""
    found = re.fullmatch(r"(\d[\d.,\s]*?)(?:[.,](\d+))?", maximum.strip())
    if not found or re.fullmatch(r"[1-9][.,]\d{3}", found[0]):
        return float("nan")
    return float(re.sub(r"\D", "", found[1]) + "." + (found[2] or "0"))


def read_canvas(path: Path, column: str = "") -> Export:
    def is_header(rows: Rows) -> bool:
        first = list(map(plain, rows[0][:3]))
        return first[:2] == ["student", "id"] or first == ["lastname", "firstname", "id"]

    what = "a Canvas gradebook export, whose header begins with Student and ID"
    rows, delimiter = read_table(path, is_header, what)
    header = list(map(plain, rows[0]))
    assignments = [at for at, heading in enumerate(header) if re.search(r"\(\d+\)$", heading)]
    chosen, ids = choose(path, rows[0], column, assignments), header.index("id")
    possible = next((row for row in rows if plain(row[0]) == "points possible"), None)
    if not possible:
        raise Refused(f"{path} has no Points Possible row, which marks are scaled to.")
    logins = [at for at, heading in enumerate(header) if heading.startswith("sis ")]
    learners = []
    for row in rows[1:]:
        if row is not possible and any(cell.strip() for cell in row[: ids + 1]):
            owner = Owner(", ".join(row[:ids]), "canvas", row[ids].strip().removesuffix(".0"))
            learners.append(Learner(owner, [row[at] for at in logins], row))
    delimiter = delimiter.replace("\t", ",")  # Canvas reads commas and semicolons
    return Export(path, "canvas", rows, learners, chosen, possible[chosen], range(ids), delimiter)


def read_moodle(path: Path, column: str = "") -> Export:
    def is_header(rows: Rows) -> bool:
        first = [PARTICIPANT.fullmatch(row[0].strip()) for row in rows]
        return len(rows) == 2 and not first[0] and bool(first[1])

    what = 'a Moodle grading worksheet, whose rows begin like "Participant 123"'
    rows, _ = read_table(path, is_header, what)
    # Headings follow the site's language, but the maximum always comes just after the grade.
    chosen = choose(path, rows[0], column or "Grade", range(1, len(rows[0]) - 1))
    header, learners = list(map(plain, rows[0])), []
    # Other languages have a Status too, and their own words in it.
    is_english = {"status", "grade"} <= set(header)
    for row in rows[1:]:
        if found := PARTICIPANT.fullmatch(row[0].strip()):
            logins = [found[0], *(cell for cell in row[2:chosen] if "@" in cell)]
            said = dict(zip(header, map(plain, row), strict=True)) if is_english else {}
            status, stamp = said.get("status", ""), said.get("last modified (submission)", "")
            learners.append(Learner(Owner(row[1], "moodle", found[2]), logins, row, status, stamp))
    maximum = learners[0].row[chosen + 1]
    return Export(path, "moodle", rows, learners, chosen, maximum, range(1, chosen), ",")


def read_grades(folder: Path) -> list[dict[str, str]]:
    what = "the table that dp-course wrote. Change its header back, or rename it"
    rows, _ = read_table(folder / GRADES, lambda rows: "feedback" in map(str.strip, rows[0]), what)
    return [dict(zip(map(str.strip, rows[0]), map(str.strip, r), strict=True)) for r in rows[1:]]


def read_score(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if cell.strip() else None
