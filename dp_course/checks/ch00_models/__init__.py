"""Checks for chapter 0, models."""

from dp_course.checks.ch00_models import discounted_return, questions, slippery_outcomes

EXERCISES = [
    discounted_return.exercise,
    questions.farm_return,
    questions.markov_state,
    questions.uses_a_model,
    questions.kind_of_target,
    questions.source_of_data,
    slippery_outcomes.exercise,
]
