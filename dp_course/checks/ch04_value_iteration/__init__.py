"""Checks for chapter 4, value iteration."""

from dp_course.checks.ch04_value_iteration import (
    count_backups,
    count_sweeps,
    questions,
    solve_gambler,
    value_iteration,
)

EXERCISES = [
    questions.two_sweeps_by_hand,
    value_iteration.exercise,
    count_sweeps.exercise,
    questions.what_sets_the_rate,
    questions.leaky_rate,
    count_backups.exercise,
    questions.what_the_race_shows,
    questions.faster_method,
    solve_gambler.exercise,
]
