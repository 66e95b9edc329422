"""Checks for chapter 6, the limits of dynamic programming."""

from dp_course.checks.ch06_limits import (
    backward_induction,
    questions,
    solve_unreliable_grid,
    vectorised_backup,
)

EXERCISES = [
    questions.fits_in_memory,
    questions.what_helps_beyond,
    questions.without_a_discount,
    backward_induction.exercise,
    vectorised_backup.exercise,
    solve_unreliable_grid.exercise,
    questions.what_noise_changes,
]
