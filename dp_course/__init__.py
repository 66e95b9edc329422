"""The course's machinery: exercises, their checks, and the `dp-course` command."""

from dp_course.grading.experiments import when_ready
from dp_course.grading.notebook import check

__version__ = "0.1.0"
__all__ = ["check", "when_ready"]
