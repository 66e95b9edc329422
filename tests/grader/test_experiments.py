"""An answer that passes its check also runs in the notebook's experiments."""

import pytest
from IPython.core.interactiveshell import InteractiveShell

from dp_course import when_ready

# One state, which pays 1 and ends, or pays 3 and ends.
ANSWER = """
from dp_course import when_ready
P = {0: {0: [(1.0, 0, 1, True)], 1: [(1.0, 0, 3, True)]}}
def best_value():
    return max(action_value_table(P, [0.0], 0.9)[0])
"""
EXPERIMENT = "with when_ready():\n    result = best_value()"
OWN = "def action_value_table(P, V, gamma): return [[7]]"


@pytest.fixture
def shell():
    shell = InteractiveShell.instance()
    shell.run_cell(ANSWER).raise_error()
    yield shell
    InteractiveShell.clear_instance()


def test_a_missing_helper_is_lent_for_the_cell_alone(shell, capsys):
    shell.run_cell(EXPERIMENT).raise_error()
    assert shell.user_ns["result"] == 3
    assert capsys.readouterr().out == "Run with the course's action_value_table.\n"
    assert "action_value_table" not in shell.user_ns


@pytest.mark.parametrize(
    "cell",
    [f"{OWN}\n{EXPERIMENT}", f"with when_ready():\n    {OWN}\n    result = best_value()"],
    ids=["before", "inside"],
)
def test_a_helper_of_ones_own_is_used_and_kept(cell, shell, capsys):
    shell.run_cell(cell).raise_error()
    assert shell.user_ns["result"] == shell.user_ns["best_value"]() == 7
    assert capsys.readouterr().out == ""


def test_other_errors_are_not_hidden(shell):
    result = shell.run_cell("with when_ready():\n    best_valeu()")
    assert isinstance(result.error_in_exec, NameError)
    assert "action_value_table" not in shell.user_ns


def test_a_blank_answer_gets_a_note_and_no_traceback(capsys):
    with when_ready():
        raise NotImplementedError
    assert "once you have written the answer" in capsys.readouterr().out
