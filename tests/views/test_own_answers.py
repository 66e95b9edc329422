"""Reading a plan, a solution whose states are dataclasses, and a grid given by name."""

from dataclasses import dataclass
from enum import Enum
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup

from lesson_lib import MDP, backward_induction, solve, views

Mode = Enum("Mode", ["OK", "WORN"])


@dataclass(frozen=True)
class Queue:
    jobs: int
    mode: Mode


@dataclass(frozen=True)
class Shut:
    days: int
    mode: Mode

    def __str__(self):
        return f"shut for {self.days}"


def stopping(states):
    """The solution of a model in which state number s pays s, and ends."""
    return solve(MDP.from_table({x: {"go": [(1, None, s)]} for s, x in enumerate(states)}), 1)


def lines(picture):
    return [" ".join(line.split()) for line in repr(picture).splitlines()]


PAIRS = [(jobs, mode) for jobs in range(3) for mode in Mode]
QUEUES = [Queue(*pair) for pair in PAIRS]
HEN = MDP.from_table(
    {("hen", 1): {"keep": [(1, ("hen", 1), 1)], "sell": [(1, "sold", 5)]}, "sold": {}}
)


def test_a_dataclass_is_drawn_as_the_tuple_of_its_fields_is():
    as_tuples = views.policy_map(stopping(PAIRS), x=1, y=0, names=["jobs", "mode"])
    assert repr(views.policy_map(stopping(QUEUES), x="mode", y="jobs")) == repr(as_tuples)
    worn = views.policy_map(stopping(QUEUES), x="jobs", where={"mode": Mode.WORN})
    assert "from 1.00 to 5.00" in repr(worn)


def test_fields_get_columns_and_another_class_is_not_mistaken_for_them():
    solution = stopping([*QUEUES, Shut(9, Mode.OK)])
    rows = solution.to_csv().splitlines()
    assert rows[0].endswith("state_jobs,state_mode")
    assert rows[2] == '"Queue(0, WORN)",go,1.0,,,,0,WORN'
    assert rows[-1] == "shut for 9,go,6.0,,,,,"
    assert "left out: 1" in repr(views.policy_map(solution))


def test_a_long_name_is_fitted_to_its_box(tmp_path):
    views.graph(stopping(QUEUES[:1])).save(tmp_path / "graph.svg")
    root = ElementTree.parse(tmp_path / "graph.svg")
    name = next(text for text in root.iterfind(".//{*}text") if text.text == "Queue(0, OK): 0.00")
    box = root.find(".//{*}rect[@rx='8']")
    assert float(name.get("textLength")) < float(box.get("width"))


def test_capitals_on_an_axis_get_more_room():
    def left_edge(word):
        html = views.policy_map(stopping([(0, word), (1, word)]))._repr_html_()
        return float(BeautifulSoup(html, "html.parser").find("rect", fill="none")["x"])

    assert left_edge("WORN") > left_edge("worn")


def test_every_column_of_words_keeps_its_name():
    days = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
    html = views.policy_map(stopping([(day, stock) for day in days for stock in (0, 1)])).html
    for panel in BeautifulSoup(html, "html.parser").select(".dp-panel > svg"):
        assert [text.string for text in panel.select("text") if text.string in days] == days


def test_a_plan_shows_when_its_action_changes():
    plan = backward_induction(HEN, 4)
    assert lines(plan.table(digits=0))[1:] == [
        "(hen, 1) 0 to 2 keep 8",
        "(hen, 1) 3 sell 5",
        "sold 0 to 3 (end) 0",
    ]
    assert "The first 1 row." in repr(plan.table([("hen", 1)], rows=1))
    assert "0 to 2" in plan._repr_html_()


def test_a_plan_exports_every_decision(tmp_path):
    plan = backward_induction(HEN, 2)
    plan.to_csv(tmp_path / "plan.csv")
    assert (tmp_path / "plan.csv").read_text().splitlines()[:4] == [
        "state,time,action,value,state_0,state_1",
        '"(hen, 1)",0,keep,6.0,hen,1',
        '"(hen, 1)",1,sell,5.0,hen,1',
        "sold,0,,0.0,,",
    ]
    assert plan.to_pandas().value.tolist() == [6, 5, 0, 0]


def test_a_plan_with_no_decision_has_no_row():
    plan = backward_induction(HEN, 0)
    assert lines(plan.table()) == ["state time action value"]
    assert plan.to_pandas().shape == (0, 6)


def test_slips_in_reading_an_answer():
    with pytest.raises(ValueError, match=r"such as \[\('hen', 1\)\]"):
        solve(HEN, 0.5).table(("hen", 1))
    with pytest.raises(ValueError, match="has no state"):
        solve(HEN, 0.5).table((["hen", 1],))
    assert len(lines(solve(HEN, 0.5).table(HEN.states))) == 3
    for wrong in HEN, solve(HEN, 0.5).policy:
        with pytest.raises(ValueError, match="draws a Solution"):
            views.policy_map(wrong)
    assert "for each stock" in repr(views.policy_map(stopping([1, 2]), names="stock"))


def test_a_grid_takes_dicts_by_cell():
    as_arrays = views.grid((2, 3), [1, 2, float("nan"), 4, 5, 6], [1, 2, 9, 0, 3, 9], alt="A room.")
    values = {(1, 2): 6, (0, 0): 1, (0, 1): 2, (1, 0): 4, 4: 5}
    policy = {(0, 0): "right", (0, 1): "D", (1, 0): 0, 4: Enum("Move", ["LEFT"]).LEFT, 5: None}
    assert repr(views.grid((2, 3), values, policy, alt="A room.")) == repr(as_arrays)
    with pytest.raises(ValueError, match=r"no cell \(2, 0\)"):
        views.grid((2, 3), {(2, 0): 1}, alt="A room.")
    with pytest.raises(ValueError, match="'rest' is not a direction"):
        views.grid((2, 3), policy={0: "rest"}, alt="A room.")
    with pytest.raises(ValueError, match="not this MDP"):
        views.grid(HEN, alt="A room.")
