"""Checks for chapter 2, policy improvement."""

from dp_course.checks.ch02_improvement import (
    action_value_table,
    greedy_policy,
    improve_policy,
    questions,
)

EXERCISES = [
    questions.advantage_by_hand,
    action_value_table.exercise,
    greedy_policy.exercise,
    questions.why_greedy_cannot_hurt,
    questions.optimal_policy_count,
    improve_policy.exercise,
]
