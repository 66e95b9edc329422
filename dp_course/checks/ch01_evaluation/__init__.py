"""Checks for chapter 1, policy evaluation."""

from dp_course.checks.ch01_evaluation import (
    evaluate_exactly,
    evaluate_policy,
    questions,
    sweeps_for_tolerance,
)

EXERCISES = [
    questions.backup_by_hand,
    questions.why_it_converges,
    questions.must_it_converge,
    questions.safe_threshold,
    sweeps_for_tolerance.exercise,
    evaluate_policy.exercise,
    evaluate_exactly.exercise,
]
