"""Rows, as tuples, as dicts and as pandas reads them from a file."""

import csv
from io import StringIO

import pandas as pd
import pytest

from lesson_lib import MDP, ModelError, solve

CAR = """state,action,probability,next_state,reward
cool,slow,1,cool,1
cool,fast,0.5,cool,2
warm,fast,1,wrecked,-10
cool,fast,0.5,warm,2
warm,slow,0.5,cool,1
warm,slow,0.5,warm,1
"""


def frame(text, **options):
    return pd.read_csv(StringIO(text), **options)


@pytest.mark.parametrize(
    "rows",
    [
        lambda: frame(CAR),
        lambda: frame(CAR).iloc[::-1, ::-1].assign(note="anything"),
        lambda: frame(CAR).set_index(["state", "action"]),
        lambda: frame(CAR, dtype="category"),
        lambda: frame(CAR).itertuples(index=False),
        lambda: frame(CAR).to_numpy(),
        lambda: csv.DictReader(StringIO(CAR)),
        lambda: frame(CAR.replace("wrecked", "") + ",,,,\n").to_numpy(),
        lambda: frame(CAR.replace("wrecked", "worm") + "worm,,,,\n").to_dict("records"),
        lambda: frame(CAR.replace(",", ", ").replace("next_state", "Next State")),
        lambda: frame(CAR.replace("wrecked", "") + ",,,,\n"),
        lambda: frame(CAR.replace("wrecked", "worm") + "worm,,,,\n"),
        lambda: frame(CAR.replace("wrecked", "cool")).assign(terminated=lambda f: f.reward < 0),
    ],
)
def test_the_racing_car(rows):
    best = solve(MDP.from_rows(rows()), 0.5)
    assert [best.value("cool"), best.value("warm")] == pytest.approx([3.5, 2.5])
    assert best.action_values[best.mdp.index("warm")].min() == -10


@pytest.mark.parametrize(
    ("last", "states"), [("", [0, 1]), ("2", [0, 1, 2]), ("out", [0, 1, "out"])]
)
def test_numbers_stay_numbers_whatever_else_is_in_their_column(last, states):
    mdp = MDP.from_rows(frame(f"{CAR.split()[0]}\n0,0,1,1,3\n1,0,1,{last},4\n,,,,\n"))
    assert [(s, type(s)) for s in mdp.states] == [(s, type(s)) for s in states]
    assert solve(mdp, 1).value(0) == pytest.approx(7)


def test_boards_keep_their_spaces():
    text = f"{CAR.split()[0]}\nX  ,right,1, X ,1\n X ,on,1,  X,2\n  X,off,1,,4\n"
    best = solve(MDP.from_rows(frame(text)), 1)
    assert [best.value(board) for board in ("X  ", " X ", "  X")] == pytest.approx([7, 6, 4])


@pytest.mark.parametrize(
    "states",
    [
        ("day 10", "day 11"),
        ("1", "-1"),
        ("old", "sold"),
        ("condition fair", "condition failed"),
        ((3, "low"), (3, "lost")),
    ],
)
def test_a_terminal_state_may_be_like_another(states):
    assert MDP.from_rows([(states[0], "wait", 1, states[1], 0)]).states == states


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (frame(CAR.replace("0.5,warm,2", "0.5,Warm,2")), "Row 4 leads to 'Warm'.* for 'warm'"),
        (frame(CAR.replace("0.5,warm,2", "0.5,wram,2")), "Row 4 leads to 'wram'.* for 'warm'"),
        (frame(CAR.replace("0.5,warm,2", "0.5,**warm**,2")), "Row 4 .* for 'warm'"),
        ([(1, "go", 1, "1", 0)], "leads to '1'.* for 1"),
        (frame(CAR.replace(",", ";")), "no column 'state'.*separator"),
        (frame(CAR.replace("reward", "cost")), "no column 'reward', only .*'cost'"),
        (frame(CAR.replace("-10", "")), "Row 3 .*reward, None, is not a"),
        (frame(CAR.replace("0.5", "50%")), "Row 2 .*probability, '50%', is not"),
        (frame(CAR.replace("slow", "None")), "Row 1 .*keep_default_na=False"),
        (frame(CAR.replace("slow", "None")).to_numpy(), "Row 1 .*keep_default_na=False"),
        (frame(CAR + "cool,slow,1,cool,1\n"), "state 'cool', action 'slow' sums to 2"),
        (frame(CAR)[:0], "no rows"),
        ([("a", "go", "b", 1, 0)], "Row 1 .*Each row is"),
        ([("a", "go", 1, "b")], "Row 1 .*Each row is"),
        ([("a", "go", 1, ["b"], 0)], "Row 1 .*hashable"),
        ("car.csv", "pd.read_csv"),
    ],
)
def test_bad_rows(rows, message):
    with pytest.raises(ModelError, match=message):
        MDP.from_rows(rows)
