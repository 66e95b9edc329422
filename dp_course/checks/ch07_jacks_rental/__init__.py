"""Checks for chapter 7, Jack's car rental."""

from dp_course.checks.ch07_jacks_rental import (
    changed_rewards,
    lot_day,
    questions,
    rental_model,
    solve_dairy,
)

EXERCISES = [
    questions.income_by_hand,
    lot_day.exercise,
    rental_model.exercise,
    changed_rewards.exercise,
    questions.what_the_new_rules_do,
    solve_dairy.exercise,
    questions.what_the_dairy_shows,
]
