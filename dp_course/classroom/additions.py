"""Enter work in the ledger, with what is known of when it came. Nothing is ever taken out."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from dp_course.classroom.adjustments import ADJUSTMENTS
from dp_course.classroom.handins import HandIn
from dp_course.classroom.ledger import Came, Entry, Ledger
from dp_course.classroom.old_formats import NO_DIGEST, old_digest
from dp_course.classroom.results import page_for, rescaled
from dp_course.classroom.work import keep, read_work
from dp_course.files import Refused


def enter(ledger: Ledger, handin: HandIn, folder: Path, came: Came, is_first: bool) -> Entry:
    """The entry for this learner's code: a new one, unless the ledger has it."""
    work, person, entries = read_work(handin), ledger.roster.person, ledger.entries.values()
    digests = [work.digest] if all(e.work for e in entries) else [work.digest, old_digest(handin)]
    same = (e for e in entries if e.digest in digests and person(e.owner) == person(handin.owner))
    if not (entry := min(same, key=lambda each: each.work, default=None)):
        page = page_for(handin.owner, [each.page for each in entries])
        number, came = max(ledger.entries, default=0) + 1, "late" if handin.late else came
        entry = Entry(number, handin.owner, page, handin.files, list(handin.parts), came)
        entry = replace(entry, seed=ledger.seed, is_first=is_first)
    if not (folder / entry.work).is_file():
        keep(work, folder / (name := f"work/{Path(entry.page).stem}-{work.digest[:8]}.zip"))
        facts = {"source": handin.source, "digest": work.digest, "problems": work.problems}
        entry = ledger.amend(entry, work=name, **facts)
    is_on_time = handin.owner.platform == "canvas" and not handin.late
    return ledger.amend(entry, came=0) if is_on_time and not entry.is_dated else entry


def take_place(ledger: Ledger, number: int) -> int:
    """Format 1 had no digests: marked work is the same if its owner, files and marks are."""
    new = ledger.entries[number]
    for old in (each for each in ledger.entries.values() if each.digest.startswith(NO_DIGEST)):
        both = [(old.marks[name], new.marks[name]) for name in old.marks if name in new.marks]
        is_alike = all(rescaled(was, now.max_score).score == now.score for was, now in both)
        if is_alike and (old.owner, old.files) == (new.owner, new.files):
            del ledger.entries[number]
            return ledger.amend(new, number=old.number, page=old.page, came=old.came).number
    return number


def read_worksheet(ledger: Ledger, given: Collection[int]) -> Iterator[str]:
    """Moodle's row dates one upload: the learner's latest when it was written. Yield doubts."""
    uploads = defaultdict(list)
    for entry in [each for each in ledger.entries.values() if each.owner.platform == "moodle"]:
        if len(rows := ledger.roster.find(entry.owner)) == 1 and rows[0].status:
            came = "unknown" if entry.came == "assumed" else entry.came
            uploads[rows[0].owner].append(ledger.amend(entry, came=came))
    for row in ledger.roster.learners:
        if not (own := uploads[row.owner]) or (late := row.seconds_late) is None:
            continue
        seen = [e for e in own if (row.stamp in e.stamps if e.stamps else e.came == late)]
        shown = [entry for entry in own if entry.number in given]
        undated = [entry for entry in shown or own if not entry.is_dated]
        stamps = [row.stamp] if row.stamp else []
        if seen:  # so it says nothing of newer work. An extension in Moodle makes it less late.
            if isinstance(seen[0].came, int):
                ledger.amend(seen[0], came=min(seen[0].came, late))
            if late and undated and seen[0] not in undated:
                yield (
                    f"The worksheet's late upload was taken to be {seen[0].described}. If the "
                    "worksheet is up to date, that work came earlier: give it `handed_in` too."
                )
        elif len(undated) == 1 and (shown or undated == own[-1:]):
            for entry in (each for each in own if each.later == late):  # it was this other work
                ledger.amend(entry, later=0)
            ledger.amend(undated[0], came=late, stamps=stamps)
        elif not undated:  # the same code again, work that was not given, or a stale first time
            entry = (shown or own)[-1]
            stamps = [*entry.stamps, *stamps] if shown else list(entry.stamps)
            ledger.amend(entry, stamps=stamps, later=max(entry.later, late))


def give_time(
    ledger: Ledger, given: Mapping[int, HandIn], new: Sequence[int], time: datetime
) -> Iterator[str]:
    """Apply --handed-in to the work that lacks a time, or to the one file that is given again."""
    entries = [ledger.entries[number] for number in new or given]
    if len(given) > 1:
        entries = [e for e in entries if not e.is_dated and (new or e.came != "assumed")]
        if not entries:
            raise Refused("All of this work has a time. To change one, give one submission alone.")
    for entry in entries:
        if entry.source == given[entry.number].source or entry.came in ("late", "unknown"):
            ledger.amend(entry, came=time)
        else:  # sending the same code again must not make it late
            yield (
                f"That is the code of submission {entry.number}, which keeps its time. To change "
                f"the time, give `handed_in` under {entry.described} in {ADJUSTMENTS}."
            )
