"""Fit a chapter's notebook to the exercises that are set, and keep all that the learner wrote.

An exercise's *part* is its statement and the cells that follow, up to the next statement. The cells
above the first statement, and those that give the score, belong to every exercise.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from dp_course.spec.course import Chapter
from dp_course.spec.notebooks import (
    MARKS,
    Cell,
    Notebook,
    fingerprint,
    is_score_cell,
    match_cells,
    parse_notebook,
)
from dp_course.spec.solutions import with_marks

NOT_SET = "Not part of your assignment"


class Tailored(NamedTuple):
    notebook: Notebook | None  # None if it would hold nothing that is set or begun
    given: set[str]  # the fingerprints of the chapter's own cells
    had_work: bool
    outdated: Sequence[str] = ()  # exercises whose new statement would replace an edited one


def cell_fingerprint(cell: Cell) -> str:
    """The same whatever points a statement shows."""
    return fingerprint(MARKS.sub(r"\1", cell["source"]).strip())


def as_markdown(text: str) -> str:
    """Escape plain text, so that Markdown shows it as it is."""
    return re.sub(r"[\\`*_\[\]<>$&~|]", lambda found: f"&#{ord(found[0])};", text)


def parts_of(cells: Sequence[Cell]) -> list[list[str]]:
    """For each cell, the exercises whose part it is in."""
    parts: list[list[str]] = []
    for cell in cells:
        continued = parts[-1] if parts and not is_score_cell(cell["source"]) else []
        parts.append(MARKS.findall(cell["source"]) or continued)
    return parts


def with_what_they_follow(names: Collection[str], chapter: Chapter) -> set[str]:
    needed = set(names)
    for exercise in reversed(chapter.exercises):
        needed.update(exercise.follows if exercise.id in needed else ())
    return needed


def tailor(
    chapter: Chapter, existing: Notebook | None, worth: Mapping[str, str], given: Collection[str]
) -> Tailored:
    """`worth` says what each exercise that is set counts for, in words.

    A cell is the learner's unless its text is the chapter's, or among those `given` before. Such a
    cell stays where it is, and so does the rest of its part.
    """
    whole = parse_notebook(chapter.notebook)
    ours, mine = whole["cells"], existing["cells"] if existing else []
    exercises, parts = {each.id: each for each in chapter.exercises}, parts_of(ours)
    own_fingerprints = set(map(cell_fingerprint, ours))
    untouched = {*given, *own_fingerprints, fingerprint("")}
    written = {at for at, cell in enumerate(mine) if cell_fingerprint(cell) not in untouched}
    matched, place = match_cells(mine, ours, exercises), 0
    begun: set[str] = set()
    for at in range(len(mine)):
        place = matched.get(at, place)
        begun.update(parts[place] if at in written else ())
    # A part that the chapter no longer has stays whole if it is begun, or another assignment's.
    own_parts = parts_of(mine)
    live = {*worth, *(name for at in written for name in own_parts[at])} - exercises.keys()
    written |= {at for at, part in enumerate(own_parts) if live.intersection(part)}
    kept = with_what_they_follow({*begun, *(worth.keys() & exercises)}, chapter)
    if not kept and not written:
        return Tailored(None, own_fingerprints, False)

    wanted = [at for at, part in enumerate(parts) if not part or kept.intersection(part)]
    missing, cells = [at for at in wanted if at not in matched.values()], []
    for at, cell in enumerate(mine):
        while missing and missing[0] < matched.get(at, -1):
            cells.append(ours[missing.pop(0)])
        if at in written:
            cells.append(cell)
        elif matched.get(at) in wanted:
            latest = ours[matched[at]]
            cells.append(cell if cell_fingerprint(cell) == cell_fingerprint(latest) else latest)
    cells += [ours[at] for at in missing]

    def labelled(cell: Cell) -> Cell:
        text = cell["source"]
        for name in exercises.keys() & MARKS.findall(text) if cell["cell_type"] != "code" else ():
            text = with_marks(text, {name: exercises[name]}, as_markdown(worth.get(name, NOT_SET)))
        return {**cell, "source": text}

    notebook = {**(existing or whole), "cells": list(map(labelled, cells))}
    edited = [ours[matched[at]] for at in sorted(written & matched.keys())]
    corrected = [cell for cell in edited if given and cell_fingerprint(cell) not in given]
    outdated = [name for cell in corrected for name in MARKS.findall(cell["source"])]
    return Tailored(notebook, own_fingerprints, bool(written), outdated)
