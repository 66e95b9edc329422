"""What comes with an answer: counts, action values, the report, audits, plans and progress."""

import os
import pickle
import signal
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from bs4 import BeautifulSoup

from lesson_lib import (
    MDP,
    ConvergenceError,
    audit,
    backward_induction,
    envs,
    modified_policy_iteration,
    policy_evaluation,
    policy_iteration,
    solve,
    value_iteration,
)
from lesson_lib.algorithms import in_place_evaluation_steps, value_iteration_steps
from lesson_lib.steps import take, until

from .support import awkward_table

SLIPPERY = envs.gridworld(4, slip=0.1)
LOOP = MDP.from_table([[[(1.0, 0, 1.0, False)]]])


def test_each_method_counts_its_own_work():
    vi, pi = value_iteration(SLIPPERY, 0.99), policy_iteration(SLIPPERY, 0.99)
    one, five = (modified_policy_iteration(SLIPPERY, 0.99, k) for k in (1, 5))
    assert (vi.rounds, vi.backups, vi.solves) == (vi.sweeps, 64 * vi.sweeps, 0)
    assert (one.sweeps, one.backups) == (vi.sweeps, vi.backups)
    assert np.array_equal(one.values, vi.values)
    assert (five.sweeps, five.backups) == (5 * five.rounds, (64 + 4 * 16) * five.rounds)
    assert pi.solves == pi.rounds < five.rounds < vi.rounds


def test_value_iteration_stops_when_theory_says():
    """On the loop the error after k sweeps is 0.9**k / 0.1, which is under 1e-6 from k = 153."""
    result = value_iteration(LOOP, 0.9)
    assert result.sweeps == 153
    assert "from zero 153 sweeps" in " ".join(result.report().split())


def test_in_place_sweeps_use_new_values_at_once():
    corridor = envs.Grid.from_picture("G . . .").mdp
    for order, expected in [(None, [0, -1, -2, -3]), ([3, 2, 1, 0], [0, -1, -1, -1])]:
        steps = take(in_place_evaluation_steps(corridor, [3] * 4, 1, order=order), 2)
        assert steps[1].values.tolist() == expected


def test_steps_are_immutable_and_until_has_a_cap():
    with pytest.raises(ValueError, match="read-only"):
        next(value_iteration_steps(LOOP, 0.5)).values[0] = 1
    assert [s.values[0] for s in until(value_iteration_steps(LOOP, 0.5), 0.3)] == [0, 1, 1.5, 1.75]
    with pytest.raises(ConvergenceError, match="After 50 steps"):
        list(until(value_iteration_steps(LOOP, 1), 0.3, limit=50))


def test_a_picture_with_a_wall_and_a_pit():
    """Russell and Norvig's 4x3 world, whose values are widely printed to three places."""
    picture = ". . . G \n . # . X \n S . . ."
    rewards = {".": -0.04, "G": 0.96, "X": -1.04}
    grid = envs.Grid.from_picture(picture, 0.2, rewards, terminals="GX")
    expected = [0.812, 0.868, 0.918, 0, 0.762, 0, 0.660, 0, 0.705, 0.655, 0.611, 0.388]
    assert solve(grid.mdp, 1).values == pytest.approx(expected, abs=5e-4)


def test_inventory_by_hand():
    mdp = envs.inventory(
        2, demand=(0.5, 0.5), price=8, unit_cost=2, delivery_cost=4, holding_cost=1
    )
    assert mdp.allowed.sum(axis=1).tolist() == [3, 2, 1]
    assert mdp.R[0].tolist() == [0, 4 - 6 - 0.5, 4 - 8 - 1.5]
    assert mdp.P[2].tolist() == [0, 0.5, 0.5]


def test_all_optimal_actions():
    """On a grid with no slip, every move right or down that stays on the grid is optimal."""
    best = value_iteration(envs.gridworld(5), 0.9).optimal_actions
    for s in range(24):
        assert best[s].tolist() == [False, s % 5 < 4, s // 5 < 4, False]
    assert solve(SLIPPERY, 0.99).optimal_actions[0].tolist() == [False, True, True, False]
    with pytest.raises(ValueError, match="one policy's values"):
        _ = policy_evaluation(SLIPPERY, [1] * 16, 0.9).optimal_actions


def test_the_report_says_what_was_relied_on():
    def report(mdp, gamma):
        return " ".join(solve(mdp, gamma).report().split())

    assert "is a contraction" in report(SLIPPERY, 0.9)
    assert "is gone. Instead, every step that cannot end" in report(SLIPPERY, 1)
    assert "guarantee is gone. Instead, the policy ends" in report(envs.gambler(0.4), 1)
    assert "Finished with exact evaluation" in report(envs.gambler(0.4), 1)


def test_audit_tells_cause_from_effect():
    corridor = envs.Grid.from_picture(". . . G").mdp
    q = solve(corridor, 0.5).action_values.copy()
    assert "optimal in all 4 states" in audit(corridor, 0.5, q=q).report()
    q[2, 0] += 3
    result = audit(corridor, 0.5, q=q)
    assert result.loss == pytest.approx([0.25, 0.5, 1, 0], abs=1e-6)
    assert result.regret == pytest.approx([0, 0, 0.5, 0], abs=1e-6)
    assert result.mistakes.tolist() == [2]
    assert "state 2, action 0, by +3" in result.report()
    assert audit(corridor, 1, q=q).loss.tolist() == [np.inf, np.inf, np.inf, 0]


@pytest.mark.parametrize(("gamma", "horizon"), list(product([0.7, 1], [0, 1, 4])))
def test_backward_induction_against_a_tree_search(gamma, horizon):
    def q(s, a, left):
        return sum(p * (r + gamma * (not over) * v(t, left - 1)) for p, t, r, over in table[s][a])

    def v(s, left):
        return max(q(s, a, left) for a in range(len(table[s]))) if left else final[s]

    for seed in range(40):
        table = awkward_table(np.random.default_rng(seed))
        mdp = MDP.from_table(table)
        over = [all(end for outcomes in row for *_, end in outcomes) for row in table]
        final = np.arange(1, len(table) + 1) * ~(mdp.terminal & over)
        plan = backward_induction(mdp, horizon, gamma, final=final)
        for t, s in product(range(horizon + 1), range(len(table))):
            assert plan.values[t, s] == pytest.approx(v(s, horizon - t))
            if t < horizon:
                assert q(s, plan.policy[t, s], horizon - t) == pytest.approx(plan.values[t, s])


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_long_solve_shows_a_bar_and_stops_on_ctrl_c():
    import pty
    import termios

    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from lesson_lib import *; value_iteration(envs.jacks_rental(), 0.9999)"
    )
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    with subprocess.Popen([sys.executable, "-c", script], stderr=theirs) as process:
        os.close(theirs)
        try:
            shown = b""
            while b"%|" not in shown:
                shown += os.read(ours, 1024)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == -signal.SIGINT
        finally:
            process.kill()
            os.close(ours)
    assert b"sweep" in shown


def test_a_notebook_shows_the_bar_and_keeps_no_trace_of_it(monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    cell = nbformat.v4.new_code_cell(
        "from lesson_lib import *; from lesson_lib.solver import progress; progress.DELAY = 0\n"
        "result = value_iteration(envs.gridworld(4), 0.9)"
    )
    shown = []

    class Client(nbclient.NotebookClient):
        def process_message(self, message, *rest):
            shown.append(str(message["content"].get("data")))
            return super().process_message(message, *rest)

    (cell,) = Client(nbformat.v4.new_notebook(cells=[cell])).execute().cells
    assert any("sweep" in text and "%|" in text for text in shown)
    assert [output.get("data") for output in cell.outputs] == [{"text/plain": ""}]


@pytest.mark.parametrize(
    ("run", "words"),
    [
        (lambda: policy_iteration(SLIPPERY, 0.9), "no longer changed the policy"),
        (lambda: policy_evaluation(SLIPPERY, [1] * 16, 0.9, method="exact"), "an exact solve"),
        (lambda: value_iteration(SLIPPERY, 1 - 1e-12), "the contraction proves little"),
    ],
)
def test_the_report_says_how_each_method_stopped(run, words):
    assert words in " ".join(run().report().split())


@pytest.mark.parametrize("size", [3, 30])
def test_a_pickled_result_is_whole_and_its_model_read_only(size):
    result = solve(envs.gridworld(size), 0.9)
    copy = pickle.loads(pickle.dumps(result))
    assert copy.report() == result.report()
    assert np.array_equal(copy.action_values, result.action_values)
    for mdp in result.mdp, copy.mdp:
        stored = [mdp.P] if size == 3 else [mdp.P.data, mdp.P.indices, mdp.P.indptr]
        assert not any(a.flags.writeable for a in (*stored, mdp.R, mdp.allowed, mdp.ends))


def test_a_final_payment_in_a_terminal_state_is_refused():
    """It would go to those who arrive on the last step, and not to those who arrive sooner."""
    with pytest.raises(ValueError, match="state 15 is terminal"):
        backward_induction(SLIPPERY, 10, final=np.arange(16) == 15)


def test_both_ways_out_of_that_refusal_pay_what_they_say():
    def value(prize, actions, final):
        table = {"a": {"go": [(0.5, "a", 0), (0.5, "b", prize)]}, "b": actions}
        return backward_induction(MDP.from_table(table), 3, 0.9, final={"b": final}).value("a")

    with pytest.raises(ValueError, match="an action that stays there.*on the step into"):
        value(0, {}, 1)
    assert value(0, {"stay": [(1, "b", 0)]}, 1) == pytest.approx(0.9**3 * (1 - 0.5**3))
    assert value(1, {}, 0) == pytest.approx(0.5 * (1 + 0.45 + 0.45**2))


@pytest.mark.parametrize("R", [np.zeros((2, 1)), np.zeros((2, 1, 2))])
def test_a_state_that_merely_loops_gets_its_final_payment(R):
    mdp = MDP.from_arrays([[[0.5, 0.5]], [[0, 1]]], R)
    for model in mdp, mdp.under([0, 0]), mdp.under(mdp.uniform_policy()):
        plan = backward_induction(model, 3, 0.9, final=[0, 1])
        assert plan.values[0] == pytest.approx([0.637875, 0.729])


def test_a_report_says_the_same_on_a_page_as_in_print():
    report = solve(envs.gridworld(2), 0.9).report()
    page = BeautifulSoup(report._repr_html_(), "html.parser")
    assert page.get_text(" ").split() == report.split()
    assert [label.text for label in page.select("b")][:2] == ["Problem", "Method"]
