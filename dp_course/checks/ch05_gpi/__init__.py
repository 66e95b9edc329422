"""Checks for chapter 5, generalised policy iteration."""

from dp_course.checks.ch05_gpi import (
    asynchronous_value_iteration,
    audit_q_table,
    errors_at_budget,
    modified_policy_iteration,
    plot_errors,
    questions,
)

EXERCISES = [
    questions.what_gpi_unifies,
    questions.one_round_by_hand,
    modified_policy_iteration.exercise,
    errors_at_budget.exercise,
    plot_errors.exercise,
    questions.what_the_budget_shows,
    asynchronous_value_iteration.exercise,
    questions.which_schedules_converge,
    audit_q_table.exercise,
    questions.what_the_audit_shows,
    questions.likeliest_cause,
]
