"""The machine's plane of values, divided by which policy is greedy."""

from itertools import pairwise

import numpy as np

from lesson_lib.envs import machine
from lesson_lib.views.diagrams import value_polytope
from lesson_lib.views.plane import Plane

# Each band's policy, its colour, and where its name goes.
BANDS = [
    ("never service", "grey", (13, 31)),
    ("service if good", "green", (49, 31)),
    ("always service", "purple", (68, 5)),
]


def greedy_regions(plane: Plane | None = None) -> Plane:
    """Tint a band of a `value_plane` for each policy that can be greedy, at gamma 0.8.

    By default the plane is a large `value_polytope`, with names on the bands and not the corners.
    No episode ends, so adding a number to both values changes no choice: the bands are diagonal.
    """
    if plane is None:
        plane = value_polytope((-2, 82), (-2, 37), names=False, width=640)
        plane.label((70, 30), "v_*", side="ne", bold=True)
        for name, colour, place in BANDS:
            plane.label(place, name.replace(" ", "\n", 1), colour=colour, bold=True)
    # The bands stop at the frame, because not every program that opens SVG would clip them.
    (left, right), (bottom, top) = plane.limits
    edges = _break_even()
    ys = np.unique(np.clip([bottom, top, *(left - edges), *(right - edges)], bottom, top))
    sides = [np.column_stack([np.clip(ys + d, left, right), ys]) for d in (-np.inf, *edges, np.inf)]
    for (_, colour, _), (first, second) in zip(BANDS, pairwise(sides), strict=True):
        plane.area(np.vstack([first, second[::-1]]), colour, outline=False, opacity=0.13)
    for d in edges:
        plane.line([(y + d, y) for y in ys if left <= y + d <= right], "grey", weight=0.6)
    return plane


def _break_even() -> np.ndarray:
    """For each state, by how much good must exceed worn before a service is as good as a run."""
    mdp = machine()
    to_good = (mdp.P @ np.array([1.0, 0.0])).reshape(mdp.R.shape)
    return (mdp.R[:, 0] - mdp.R[:, 1]) / (0.8 * (to_good[:, 1] - to_good[:, 0]))
