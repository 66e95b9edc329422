"""Random small models against brute force over all policies, in exact arithmetic."""

import numpy as np
import pytest

from lesson_lib import MDP, ModelError, audit, policy_evaluation

from .support import CONTROL, INF, SWINGS, awkward_table, brute_force, distance, earned, is_refused

pytestmark = pytest.mark.parametrize("scale", [1, pytest.param(20, marks=pytest.mark.thorough)])


@pytest.mark.parametrize(
    ("gamma", "n_models"), [(0, 20), (0.5, 30), (0.95, 40), (0.999999, 15), (1, 200)]
)
def test_control_methods_keep_their_promises(gamma, n_models, scale):
    solved = trapped = 0
    for seed in range(n_models * scale):
        table = awkward_table(np.random.default_rng([seed, n_models]))
        best, swings = brute_force(table, gamma)
        mdp = MDP.from_table(table)
        for name, method in CONTROL.items():
            case = f"{name} on {table}"
            try:
                result = method(mdp, gamma)
            except ModelError as error:
                assert is_refused(mdp, best) or (swings and "undefined" in str(error)), case
                continue
            assert not is_refused(mdp, best), case
            assert distance(result.values, best) <= result.error_bound <= 1e-6, case
            policy_values = earned(table, result.policy, gamma)
            assert distance(result.values, policy_values) <= result.error_bound, case
            solved, trapped = solved + 1, trapped + (-INF in best)
    assert solved >= 2 * n_models
    assert (trapped > 0) == (gamma == 1)


@pytest.mark.parametrize("method", [None, "synchronous", "in-place", "exact"])
@pytest.mark.parametrize("gamma", [0, 0.9, 1])
def test_evaluation_keeps_its_promises(method, gamma, scale):
    for seed in range(30 * scale):
        rng = np.random.default_rng(seed)
        table = awkward_table(rng)
        mdp = MDP.from_table(table)
        policy = np.zeros(mdp.R.shape)
        for s, actions in enumerate(table):
            np.add.at(policy[s], rng.integers(len(actions), size=2), [0.25, 0.75])
        truth = earned(table, [{a: p for a, p in enumerate(row) if p} for row in policy], gamma)
        if SWINGS in truth or is_refused(mdp, truth):
            with pytest.raises(ModelError, match=r"state \d"):
                policy_evaluation(mdp, policy, gamma, method=method)
        else:
            result = policy_evaluation(mdp, policy, gamma, method=method)
            assert distance(result.values, truth) <= result.error_bound <= 1e-6, table


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_audit_finds_the_true_loss(gamma, scale):
    losses = []
    for seed in range(60 * scale):
        rng = np.random.default_rng(seed)
        table = awkward_table(rng)
        best, swings = brute_force(table, gamma)
        if swings or is_refused(MDP.from_table(table), best):
            continue
        policy = [rng.integers(len(actions)) for actions in table]
        pairs = zip(best, earned(table, policy, gamma), strict=True)
        loss = [0 if b == v else float(b - v) for b, v in pairs]
        assert audit(MDP.from_table(table), gamma, policy).loss == pytest.approx(loss, abs=2e-6)
        losses += loss
    assert min(losses) == 0 < max(losses)
    assert (INF in losses) == (gamma == 1)
