"""A mark, and the pieces that its feedback is made of."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

Status = Literal["passed", "failed", "not_attempted", "timed_out", "grader_error"]


@dataclass(frozen=True)
class Section:
    """A heading in a lesson, such as Section("01_evaluation", "When to stop")."""

    chapter: str
    heading: str


@dataclass(frozen=True)
class Listing:
    """Text whose layout matters: a model, a line of code, a result."""

    caption: str
    text: str


@dataclass(frozen=True)
class Comparison:
    """The learner's table of strings beside the right one. `wrong` marks the cells that differ."""

    got: np.ndarray
    expected: np.ndarray
    wrong: np.ndarray


@dataclass(frozen=True)
class Terms:
    """A backup, with a row for each term and a last for their sum."""

    caption: str
    rows: tuple[tuple[str, str, str], ...]  # (term, the learner's or "" if unknown, the right one)


@dataclass(frozen=True)
class Cause:
    """Why an answer fails. `text` first says what was observed, and only then what code does so."""

    id: str
    text: str
    section: Section

    @property
    def observed(self) -> str:
        return f"{self.text.partition('. ')[0].removesuffix('.')}."


@dataclass(frozen=True)
class OtherCauses:
    causes: tuple[Cause, ...]


@dataclass(frozen=True)
class Properties:
    """What a failed answer already does right. Each of `rules` follows "it"."""

    rules: tuple[str, ...]

    @property
    def sentence(self) -> str:
        *rules, last = self.rules
        return f"On small cases it already {'; '.join(rules)}{'; and ' * bool(rules)}{last}."


Block = str | Section | Listing | Comparison | Terms | Cause | OtherCauses | Properties


class Wrong(Exception):
    """Raised by a judge, with the feedback that says what is wrong."""

    def __init__(self, *feedback: Block) -> None:
        self.feedback = feedback


class WrongForm(Wrong):
    """The result has the wrong type or shape, so its numbers cannot be judged."""


class NearMiss(Wrong):
    """Values that were found by sweeps are only just wrong."""


@dataclass(frozen=True)
class Mark:
    """The result for one exercise. After a grader error `score` is None, never 0."""

    status: Status
    score: float | None
    max_score: float
    feedback: tuple[Block, ...]
    cause: Cause | None = None  # the one that leads
    file: str = ""  # where the answer was found
    place: str = ""  # its cell in that file
    misplaced: bool = False  # not attempted, but imported or written in a Markdown cell
    caveat: str = ""  # ends the headline, where the mark that is handed in could differ

    @property
    def mistake(self) -> str | None:
        return self.cause.id if self.cause else None

    @property
    def merit(self) -> tuple[float, bool, bool]:
        """For choosing the better of two marks, even in an exercise that is worth no points."""
        return self.score or 0, self.status == "passed", self.status != "not_attempted"

    def with_notes(self, *notes: Block) -> "Mark":
        return replace(self, feedback=(*self.feedback, *notes))
