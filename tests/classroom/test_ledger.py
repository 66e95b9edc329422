"""The results keep all that they were given, and ask where the facts are not enough for a total."""

import json
import zipfile
from pathlib import Path

import pytest

from dp_course.classroom import grade
from tests.classroom.helpers import as_zip, handed_in, notebook, snapshot
from tests.classroom.instructor import (
    GRADEBOOK,
    adjust,
    canvas_name,
    code,
    homework,
    imported,
    mark_by_reading,
    moodle_name,
    rows,
    totals,
    when,
    worksheet,
    write,
)

GRADE = "grade in --out out --assignment hw.toml"
CANVAS = "--canvas c.csv --penalty-by dp-course"
BOTH = pytest.mark.parametrize("add", ["update out {}", "grade {} --out out --assignment hw.toml"])


@pytest.fixture(autouse=True)
def term(desk, monkeypatch):
    mark_by_reading(monkeypatch)
    write({"hw.toml": homework(), "c.csv": GRADEBOOK})


@pytest.fixture
def graded(run):
    write({"in/ada.py": code(2), "in/bo.py": code(1)})
    run(GRADE)
    assert totals() == {"ada": "18", "bo": "10"}


@BOTH
@pytest.mark.parametrize("again", [code(1), code(1, "tidied"), code(3)])
def test_a_late_upload_to_canvas_leaves_the_mark_that_was_earned_on_time(add, again, run):
    write({f"in/{canvas_name('Ada King', 0, 501)}": code(1)})
    write({"new.zip": as_zip({canvas_name("Ada King", 5, 502, "hw-1.py"): again})})
    run(f"{GRADE} {CANVAS}")
    run(f"{add.format('new.zip')} --canvas c.csv --handed-in {when(5)}")
    assert imported("canvas") == {"Ada King": 10}
    assert "No total has changed" in run(f"{GRADE.replace(' in ', ' new.zip ')} --canvas c.csv")
    assert imported("canvas") == {"Ada King": 10}


@pytest.mark.parametrize("name", ["hw.zip", "another.zip"])
def test_late_work_may_be_copied_into_the_first_folder(name, run):
    write({"in/hw.zip": handed_in("Ada", code(2)), "late/hw.zip": handed_in("Ada", code(3))})
    run(GRADE)
    run(f"update out late --handed-in {when(5)}")
    Path("late/hw.zip").replace(f"in/{name}")
    assert "No total has changed" in run(GRADE)
    assert totals() == {"Ada": "18"} and len(rows()) == 2


@BOTH
def test_work_that_appears_later_is_not_taken_to_be_on_time(add, graded, run):
    write({"in/ada.py": code(3), "in/cy.py": code(1)})
    said = run(add.format("in"))
    assert totals() == {"ada": "", "bo": "10", "cy": ""}
    assert "ada had 18, and now has no total" in said and '["ada".3] for in/ada.py' in said
    said = run(f"{add.format('in')} --handed-in {when(1)}")
    assert totals() == {"ada": "23.4", "bo": "10", "cy": "9"}
    assert "cy had no total, and now has 9 (1 day late; 10% off 10)." in said


def test_a_regrade_marks_those_whose_files_are_gone(graded, run):
    Path("in/bo.py").unlink()
    write({"hw.toml": homework({"evaluate_policy": 5, "greedy_policy": 8})})
    said = run(GRADE)
    assert totals() == {"ada": "13", "bo": "5"}
    assert "ada had 18, and now has 13." in said and "bo had 10, and now has 5." in said
    write({"hw.toml": homework({"value_iteration": 1, "greedy_policy": 8})})
    run("grade --out out --assignment hw.toml")
    assert totals() == {"ada": "8", "bo": "0"}


@BOTH
@pytest.mark.parametrize(
    ("line", "total"),
    [
        (f"handed_in = {when(1)}", "9"),
        ("penalty_percent = 0", "10"),
        ("points.greedy_policy = 2", "12"),
        ("total = 15", "15"),
    ],
)
def test_a_decision_is_not_applied_to_later_work(add, line, total, graded, run):
    adjust(f'["bo"]\n{line}')
    run("update out")
    assert totals()["bo"] == total
    write({"late/bo.py": code(3)})
    said = run(add.format("late"))
    assert totals()["bo"] == ""
    assert 'under ["bo".2] for in/bo.py or, added later, ["bo".3] for late/bo.py' in said
    adjust(f'["bo"]\n{line}\n["bo".2]\nwithdrawn = true')
    run("update out")
    assert totals()["bo"] == ""
    adjust(f'["bo".2]\n{line}\n["bo".3]\nhanded_in = {when(19)}')
    run("update out")
    assert totals()["bo"] == total


def test_a_total_for_handing_in_nothing_is_not_applied_to_work_that_comes(graded, run):
    adjust('["Cy Orr"]\ntotal = 0')
    assert "Orr, Cy had no total, and now has 0" in run(f"update out {CANVAS}")
    write({"Cy Orr.py": code(3)})
    assert "needs a decision" in run(f"update out 'Cy Orr.py' --handed-in {when(1)}")
    assert totals()["Cy Orr"] == ""
    adjust("")
    assert "Orr, Cy had no total, and now has 23.4" in run("update out")


def test_the_same_code_sent_again_keeps_its_time(graded, run):
    write({"late/ada.py": code(2)})
    assert "keeps its time" in run(f"update out late --handed-in {when(5)}")
    assert totals()["ada"] == "18"
    assert "ada had 18, and now has 16.2" in run(f"update out in/ada.py --handed-in {when(1)}")


@pytest.mark.parametrize("with_download", ["", "new"])
@pytest.mark.parametrize("first", [{}, {"Bo Li": (0, 1)}], ids=["no submission", "earlier upload"])
def test_a_stale_worksheet_dates_nothing_and_a_fresh_one_does(first, with_download, run):
    stale = {"Ada King": (0, 2), **first}
    write({f"in/{moodle_name(name)}": code(1) for name in stale} | {"m.csv": worksheet(stale)})
    run(f"{GRADE} --moodle m.csv")
    write({f"new/{moodle_name('Bo Li')}": code(3), f"new/{moodle_name('Ada King')}": code(1)})
    assert "Bo Li: needs a time: give a new worksheet" in run("update out new --moodle m.csv")
    assert imported("moodle") == {"Ada King": 10}
    write({"fresh.csv": worksheet(stale | {"Bo Li": (2, 3)})})
    for sheet in ("fresh.csv", "m.csv"):
        run(f"update out {with_download} --moodle {sheet}")
        assert imported("moodle") == {"Ada King": 10, "Bo Li": 20.8}
    write({"extended.csv": Path("fresh.csv").read_text().replace("1 days 23", "23")})
    run("update out --moodle extended.csv")
    assert imported("moodle")["Bo Li"] == 23.4


@pytest.mark.parametrize("download", ["", "in"])
@pytest.mark.parametrize(("days", "total"), [(0, 26), (2, 20.8)], ids=["sent again", "misdated"])
def test_a_fresh_worksheet_puts_in_doubt_the_time_from_a_stale_one(download, days, total, run):
    write({f"in/{moodle_name('Bo Li')}": code(3), "m.csv": worksheet({"Bo Li": (0, 1)})})
    write({"fresh.csv": worksheet({"Bo Li": (2, 2)})})
    run(f"{GRADE} --moodle m.csv")
    said = run(f"update out {download} --moodle fresh.csv")
    assert "Moodle shows a later upload" in said and "Bo Li had 26, and now has no total" in said
    run("update out --moodle m.csv")
    assert imported("moodle") == {}
    adjust(f'["Bo Li"]\ndue = {when(3)}')  # either time would do
    run("update out --moodle fresh.csv")
    assert imported("moodle") == {"Bo Li": 26}
    adjust(f'["Bo Li".1]\nhanded_in = {when(days)}')
    run("update out in --moodle fresh.csv")
    assert imported("moodle") == {"Bo Li": total}


def test_a_download_settles_what_a_later_upload_was(run):
    write({f"in/{moodle_name('Bo Li')}": code(1), "m.csv": worksheet({"Bo Li": (0, 1)})})
    run(f"{GRADE} --moodle m.csv")
    write({f"new/{moodle_name('Bo Li')}": code(3), "m.csv": worksheet({"Bo Li": (5, 2)})})
    run("update out --moodle m.csv")
    assert imported("moodle") == {}
    run("update out new --moodle m.csv")
    assert imported("moodle") == {"Bo Li": 10}


def test_work_that_was_older_than_its_worksheet_is_named(run):
    write({f"in/{moodle_name('Bo Li')}": code(1), "m.csv": worksheet({"Bo Li": (5, 2)})})
    run(f"{GRADE} --moodle m.csv")
    write({f"new/{moodle_name('Bo Li')}": code(3)})
    assert 'late upload was taken to be ["Bo Li".1]' in run("update out new --moodle m.csv")
    assert imported("moodle") == {}


def test_a_canvas_download_may_be_given_again_with_the_time_that_it_needs(run):
    write({f"in/{canvas_name('Ada King', 2, 501)}": code(1)})
    write({f"in/{canvas_name('Bo Li', 0, 502)}": code(1)})
    run(f"{GRADE} {CANVAS}")
    run(f"update out in --canvas c.csv --handed-in {when(2)}")
    assert imported("canvas") == {"Ada King": 8, "Bo Li": 10}


def test_a_resit_under_the_same_title_is_not_taken_for_a_corrected_date(graded, run):
    write({"hw.toml": homework().replace("2027-02", "2027-06"), "resit/bo.py": code(3)})
    before = snapshot(Path("out"))
    assert "If it is a resit" in run(GRADE.replace(" in ", " resit "), 1)
    assert snapshot(Path("out")) == before
    assert "No total has changed" in run(GRADE)


def test_a_worksheet_that_is_stale_from_the_start(run):
    write({f"in/{moodle_name('Bo Li')}": code(1), "m.csv": worksheet({})})
    run(f"{GRADE} --moodle m.csv")
    assert totals() == {"Bo Li": ""}


MANIFEST = json.dumps({"format": 1, "name": "Eve Roe"})


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize(
    ("files", "learner"),
    [
        (
            {"dp-course.json": MANIFEST, "exercises/01_evaluation.ipynb": notebook(code(1))},
            "Eve Roe",
        ),
        ({"dp-course.json": MANIFEST, "a.py": code(1), "b.py": ""}, "Eve Roe"),
        ({"exercises/a.py": code(1), "lessons/notes.txt": "", "start.ipynb": notebook("")}, "Eve"),
        ({"01_evaluation.py": code(1), "helpers.py": "", "notes.pdf": ""}, "Eve"),
    ],
)
def test_one_learners_folder_is_one_submission_to_both_commands(
    files, learner, zipped, graded, run
):
    write({"Eve.zip": as_zip(files)} if zipped else {f"Eve/{k}": v for k, v in files.items()})
    path = "Eve.zip" if zipped else "Eve/"
    run(f"update out {path} --handed-in {when(0)}")
    assert totals() == {"ada": "18", "bo": "10", learner: "10"}
    Path("out").rename("old")
    run(f"grade {path} --out out --assignment hw.toml")
    assert totals() == {learner: "10"}


def test_a_file_that_is_named_for_a_chapter_joins_no_two_learners(graded, run):
    write({"cy/01_evaluation.py": code(1), "di/01_evaluation.py": code(3)})
    for path in ("cy/", "di/"):
        run(f"update out {path} --handed-in {when(0)}")
    assert totals() == {"ada": "18", "bo": "10", "cy": "10", "di": "26"}
    for path in ("cy/01_evaluation.py", "di/01_evaluation.py"):
        said = run(f"update out {path} --handed-in {when(0)}")
    assert "of 01_evaluation (submission 6): 26." in said
    assert [row["status"] for row in rows()] == ["graded"] * 6


def test_one_stray_file_does_not_make_a_class_one_learner(run):
    write({"in/ada.py": code(2), "in/bo.py": code(1), "in/01_evaluation.py": code(3)})
    run(GRADE)
    assert totals() == {"01_evaluation": "26", "ada": "18", "bo": "10"}


@BOTH
def test_a_resit_needs_a_folder_of_its_own(add, graded, run):
    adjust('["bo"]\ntotal = 4')
    write({"resit/bo.py": code(3), "hw.toml": homework(title="Resit")})
    before = snapshot(Path())
    said = run(f"{add.format('resit')} --assignment hw.toml", 1)
    assert "another assignment (Homework 2)" in said and snapshot(Path()) == before
    assert "another assignment" in run("grade in --out out", 1)
    run("update out --assignment hw.toml")
    assert "Resit" in Path("out/summary.html").read_text("utf-8")


@BOTH
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("bo,10,0,0,10,", "bo,10,0,0,13.5,", "total for bo was changed from '10' to '13.5'"),
        ("bo,10,0,", "bo, 10.00, 3.5,", "give them `points.greedy_policy`"),
        ("bo,", "cy,,,,7\nbo,", "total for cy was changed from '' to '7'"),
        ("submission\n", "submission,remark\n,,,,,,,,,,,,,,see me\n", "to 'see me'"),
    ],
)
def test_what_is_typed_into_the_table_is_not_lost(add, old, new, cause, graded, run):
    grades = Path("out/grades.csv")
    grades.write_text(grades.read_text().replace(old, new, 1))
    before = snapshot(Path())
    assert cause in run(add.format("in"), 1) and snapshot(Path()) == before
    if "13.5" in new:
        adjust('["bo"]\ntotal = 13.5')
        assert "bo had 10, and now has 13.5" in run(add.format("in"))


def test_a_withdrawn_submission_stays_withdrawn_until_the_line_is_taken_out(graded, run):
    adjust('["bo".2]\nwithdrawn = true')
    assert "bo had 10, and now has no submission that counts." in run("update out")
    run(GRADE)
    assert totals() == {"ada": "18"} and rows()[1]["total"] == ""
    assert "was withdrawn" in Path("out/feedback/bo.html").read_text("utf-8")
    adjust("")
    assert "bo had no total, and now has 10." in run("update out")


def test_namesakes_are_listed_and_can_be_told_apart(run):
    write({"c.csv": GRADEBOOK.replace("Li, Bo", "King, Ada").replace("Section", "SIS Login ID")})
    write({"c.csv": Path("c.csv").read_text().replace("11,A", "11,ak1").replace("12,A", "12,ak2")})
    write({f"in/{n}.zip": handed_in("Ada King", code(n)) for n in (1, 2)})
    said = run(f"{GRADE} {CANVAS}")
    assert '["Ada King".1] for in/1.zip; ["Ada King".2] for in/2.zip' in said
    assert imported("canvas") == {}
    adjust('["Ada King".1]\nlearner = "ak1"\n["Ada King".2]\nlearner = "ak2"')
    said = run("update out --canvas c.csv")
    assert "King, Ada (12) had no total, and now has 18." in said and "If one is" not in said
    assert list(imported("canvas").values()) == [10, 18]
    assert ">King, Ada (11)</a>" in Path("out/summary.html").read_text("utf-8")


def test_a_helper_that_gets_its_right_name_is_new_work(run):
    main = f"from helpers import *\n{code(1)}"
    write({"in/ada/hw.py": main, "in/ada/helper.py": "x = 1"})
    run(GRADE)
    Path("in/ada/hw.py").rename("in/ada/final.py")
    assert "Already in the results: 1" in run("update out in")
    Path("in/ada/helper.py").rename("in/ada/helpers.py")
    assert "Added submission 2" in run("update out in")


def test_the_instructor_says_once_who_takes_the_penalty(run):
    write({f"in/{canvas_name('Ada King', 2, 501)}": code(1)})
    assert "--penalty-by canvas" in run(f"{GRADE} --canvas c.csv", 1) and not Path("out").exists()
    run(f"{GRADE} --canvas c.csv --penalty-by canvas")
    assert imported("canvas") == {"Ada King": 10}
    adjust(f'["Ada King"]\nhanded_in = {when(2)}')
    run("update out --canvas c.csv")
    assert imported("canvas") == {"Ada King": 10}
    assert "King, Ada had 10, and now has 8" in run(f"update out {CANVAS}")
    run(f"{GRADE} --canvas c.csv")
    assert imported("canvas") == {"Ada King": 8}


def test_nothing_is_imported_if_no_notebook_holds_an_exercise(run):
    write({"in/Ada King.py": code(1), "in/Bo Li.py": code(2)})
    command = "grade in --out out --canvas c.csv --exercises evaluate_policy"
    first_line = run(f"{command} evaluate_exactly").splitlines()[0]
    assert first_line.startswith("No submission even holds evaluate_exactly")
    assert "No canvas.csv was written" in first_line and not Path("out/canvas.csv").exists()
    run(command)
    assert imported("canvas") == {"Ada King": 26, "Bo Li": 26}


def test_disk_grows_only_with_the_code(run):
    picture = {"output_type": "stream", "name": "stdout", "text": str(list(range(10**5)))}
    cell = {"cell_type": "code", "source": code(1), "outputs": [picture]}
    write({"in/ada.ipynb": json.dumps({"cells": [cell]})})
    sizes = []
    for _ in range(4):
        run(GRADE)
        sizes.append(
            sum(len(data) for path, data in snapshot(Path()).items() if "out" in str(path))
        )
    assert sizes[1] == sizes[3] < 50_000
    [kept] = Path("out/work").iterdir()
    with zipfile.ZipFile(kept) as archive:
        assert json.loads(archive.read("ada.ipynb")) == {"cells": [cell | {"outputs": []}]}


def test_the_instructors_own_files_stay_and_so_does_an_edit_made_while_marking(
    graded, run, monkeypatch
):
    write({"out/notes/mine.txt": "mine", "out/feedback/bo.pdf": "printed"})
    monkeypatch.setattr(grade, "bubblewrap", lambda _: adjust('["bo"]\ntotal = 1'))
    run(GRADE)
    run("update out")
    assert totals()["bo"] == "1"
    assert Path("out/notes/mine.txt").exists() and Path("out/feedback/bo.pdf").exists()


def test_a_command_never_overwrites_one_that_finished_meanwhile(graded, run, monkeypatch):
    adjust('["bo"]\ntotal = 1')
    monkeypatch.setattr(grade, "bubblewrap", lambda _: run("update out"))
    assert "Another command changed" in run(GRADE, 1) and totals()["bo"] == "1"


def test_a_damaged_ledger_is_never_written_over(graded, run):
    write({"out/dp-course-run.json": "{"})
    assert "is damaged" in run(GRADE, 1) and Path("out/work").is_dir()
