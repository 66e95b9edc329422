"""Whose work a file or folder is, where no platform says."""

import json

import pytest

from dp_course.classroom.exports import read_canvas
from dp_course.classroom.handins import Finder
from dp_course.classroom.owners import name_owners
from dp_course.classroom.roster import Roster
from tests.classroom.helpers import BAD, GOOD, as_zip, grade, handed_in, put

ADA, BO, CAROL = (handed_in(name, GOOD) for name in ("Ada King", "Bo Li", "Carol King"))
UNZIPPED = json.dumps({"format": 1, "name": "Ada King"})
GRADEBOOK = """\
Student,ID,SIS Login ID,Section,DP (8)
Points Possible,,,,10
"King, Ada",11,aking,A,
"King, Carol",12,cking,A,
"""


def owners(folder, files, export=None):
    finder, roster = Finder(folder), Roster("canvas", export.learners if export else ())
    found, notes = name_owners(finder.find(put(folder / "in", files)), roster, finder)
    return {each.files: each.owner.name for each in found}, notes


@pytest.mark.parametrize(
    "files",
    [
        {"hw.zip": ADA},
        {"s123/hw.zip": ADA, "s123/hw (1).zip": ADA},
        {"s123/dp-course.json": UNZIPPED, "s123/a.py": GOOD},
        {"ada/a.py": GOOD, "ada/hw.zip": ADA},
        {"ada/hw.zip": ADA, "AdaKing/hw.zip": ADA, "emailed.zip": ADA},
    ],
)
def test_a_learners_own_zip_names_them(files, tmp_path):
    names, notes = owners(tmp_path, files)
    assert (set(names.values()), notes) == ({"Ada King"}, [])


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"carol/a.py": BAD, "carol/old/hw.zip": ADA}, "carol"),
        ({"carol/hw.zip": ADA}, "carol"),
        ({"carol/dp-course.json": UNZIPPED, "carol/a.py": GOOD}, "carol"),
        ({"carol.zip": as_zip({"a.py": BAD, "hw.zip": ADA})}, "carol"),
        ({"carol.zip": as_zip({"hw.zip": ADA})}, "carol"),
        ({"carol_king/hw.zip": ADA}, "carol_king"),
        ({"carol/a.zip": ADA, "carol/b.zip": CAROL}, "Carol King"),
    ],
)
def test_anothers_zip_does_not_take_their_name(files, name, tmp_path):
    names, [note] = owners(tmp_path, {"ada.zip": ADA, **files})
    assert list(names.values()) == ["Ada King", name]
    assert 'submitted as "Ada King"' in note


@pytest.mark.parametrize("files", [{"cking/hw.zip": ADA}, {"Carol King.zip": ADA}])
def test_a_name_in_the_gradebook_is_never_given_to_another(files, tmp_path):
    export = read_canvas(put(tmp_path, {"export.csv": GRADEBOOK}) / "export.csv")
    names, notes = owners(tmp_path, files, export)
    roster = Roster("canvas", export.learners)
    assert [row.owner.id for name in names.values() for row in roster.named(name)] == ["12"]
    assert notes


@pytest.mark.parametrize(
    "files",
    [{"late/a.zip": ADA, "late/b.zip": BO}, {"late.zip": as_zip({"a.zip": ADA, "b.zip": BO})}],
)
def test_a_folder_of_several_learners_zips_is_opened(files, tmp_path):
    names, _ = owners(tmp_path, {"cy.py": GOOD, **files})
    assert names == {"cy.py": "cy", "a.zip": "Ada King", "b.zip": "Bo Li"}


@pytest.mark.parametrize(
    ("ada", "carol", "totals"),
    [(BAD, GOOD, ["0", "10"]), (GOOD, BAD, ["10", "0"]), (GOOD, "", ["10", "0"])],
    ids=["carol is right", "carol is wrong", "carol has no answer"],
)
def test_each_keeps_her_own_mark(ada, carol, totals, tmp_path):
    files = {"hw.zip": handed_in("Ada King", ada), "cking/a.py": carol}
    put(tmp_path / "in", {**files, "cking/hw.zip": files["hw.zip"]})
    export = put(tmp_path, {"export.csv": GRADEBOOK}) / "export.csv"
    rows = grade(tmp_path / "in", tmp_path / "out", "--no-isolation", "--canvas", export)
    assert [(row["student"], row["status"]) for row in rows] == [
        ("Ada King", "graded"),
        ("cking", "graded"),
    ]
    assert (tmp_path / "out/canvas.csv").read_text("utf-8").splitlines()[2:] == [
        f'"King, Ada",11,aking,A,{totals[0]}.00',
        f'"King, Carol",12,cking,A,{totals[1]}.00',
    ]
    assert "Ada" not in (tmp_path / "out" / rows[1]["feedback"]).read_text("utf-8")


def test_learners_who_typed_the_same_name_stay_apart(tmp_path):
    files = {
        "alice/Your-Name-dp-course.zip": handed_in("Your Name", GOOD),
        "bob/Your-Name-dp-course.zip": handed_in("Your Name", BAD),
        "cy.zip": handed_in("My Name", GOOD),
        "di/hw.zip": handed_in("Student", GOOD),
        "ed/hw.zip": handed_in("Student", BAD),
        "Your-Name-dp-course.zip": handed_in("Your Name", GOOD),
        "your_name_dp_course.zip": handed_in("your name", BAD),
    }
    rows = grade(put(tmp_path / "in", files), tmp_path / "out", "--no-isolation")
    assert {row["status"] for row in rows} == {"graded"}
    assert {row["student"]: row["total"] for row in rows} == {
        **dict.fromkeys(["alice", "cy", "di", "Your-Name-dp-course"], "10"),
        **dict.fromkeys(["bob", "ed", "your_name_dp_course"], "0"),
    }
