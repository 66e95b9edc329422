"""The diagrams' geometry, read back from the SVG and held against independent answers."""

from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.path import Path

from lesson_lib import MDP, envs, views


def marks(picture, tag):
    return list(ElementTree.fromstring(picture.markup).iter(tag))


def corners(polygon):
    return np.array([pair.split(",") for pair in polygon.get("points").split()], dtype=float)


def centres(picture, radius):
    circles = [c for c in marks(picture, "circle") if c.get("r") == str(radius)]
    return np.array([(c.get("cx"), c.get("cy")) for c in circles], dtype=float)


def swept_values(chances_of_service, gamma):
    """The machine's values, by sweeps written from its story."""
    good = worn = 0
    x, y = chances_of_service
    for _ in range(400):
        either = gamma * (good + worn) / 2
        good, worn = (
            (1 - x) * (16 + either) + x * (14 + gamma * good),
            (1 - y) * (4 + gamma * worn) + y * (-10 + either),
        )
    return np.column_stack([good, worn])


@pytest.mark.parametrize("gamma", [0.5, 0.8, 0.9])
def test_random_policies_lie_in_the_drawn_polytope_and_fill_it(gamma):
    values = swept_values(np.random.default_rng(0).beta(0.5, 0.5, (2, 1500)), gamma)
    plane = views.value_polytope(*zip(values.min(0) - 1, values.max(0) + 1, strict=True), gamma)
    for point in values:
        plane.dot(point, radius=1)
    picture = plane.picture(alt="The polytope.")
    dots, (polygon,) = centres(picture, 1), marks(picture, "polygon")
    shape = Path(corners(polygon))
    nudges = [(x, y) for x in (-0.2, 0, 0.2) for y in (-0.2, 0, 0.2)]  # coordinates are rounded
    assert np.any([shape.contains_points(dots + nudge) for nudge in nudges], axis=0).mean() > 0.995
    probes = np.random.default_rng(1).uniform(dots.min(0), dots.max(0), (500, 2))
    inside = probes[shape.contains_points(probes)]
    assert len(inside) > 20
    assert np.linalg.norm(inside[:, None] - dots, axis=2).min(axis=1).max() < 15


def test_a_plane_keeps_squares_square_and_y_upwards():
    plane = views.value_plane((0, 80), (-10, 30))
    plane.area([(10, 0), (30, 0), (30, 20), (10, 20)])
    a, b, c, _ = corners(marks(plane.picture(alt="A square."), "polygon")[0])
    assert b[0] - a[0] == pytest.approx(b[1] - c[1], abs=0.2) and b[0] > a[0]


@pytest.mark.parametrize("bend", [0, 20])
def test_an_arrow_ends_its_gap_short_of_its_target(bend):
    plane = views.Plane((0, 400), (0, 200))
    plane.arrow((50, 50), (250, 150), bend=bend, gap=(0, 30))
    plane.arrow((9, 9), (9, 9), bend=bend)  # too short to draw
    (head,) = marks(plane.picture(alt="An arrow."), "polygon")
    assert np.linalg.norm(corners(head)[0] - (250, 50)) == pytest.approx(30, abs=0.1)


def test_a_label_stays_text():
    plane = views.Plane((0, 1), (0, 1))
    plane.label((0.5, 0.5), "<b>&</b> v_{k+1} u_< end_")
    (text,) = marks(plane.picture(alt="Words."), "text")
    assert "".join(text.itertext()) == "<b>&</b> vk+1 u< end_"


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ({}, "run 40, service 46. The largest is 46."),
        ({"policy": [[0.75, 0.25], [1, 0]]}, "The average is 41.5."),
        ({"policy": {"good": "run", "worn": "service"}}, "The average is 40."),
        ({"action": "service"}, "The lookaheads are service 46."),
    ],
)
def test_a_backup_diagram_does_the_sums(options, ending):
    picture = views.backup_diagram(envs.machine(), "good", [40, 20], 0.8, **options)
    assert picture.alt.endswith(ending)


def test_a_backup_diagram_counts_nothing_after_an_ending():
    mdp = MDP.from_table([[[(0.75, 0, -2, False), (0.25, 0, -2, True)]]])
    assert views.backup_diagram(mdp, 0, [20], 0.9).alt.endswith("The largest is 11.5.")


def test_an_unrevealed_backup_gives_nothing_away():
    picture = views.backup_diagram(envs.machine(), "good", [40, 20], 0.8, reveal=0)
    assert not {"46", "48", "32"} & {text.text for text in marks(picture, "text")}
    assert "46" not in picture.text


def test_a_backup_too_wide_to_read_is_refused():
    with pytest.raises(ValueError, match="holds 4 leaves"):
        views.backup_diagram(envs.inventory(), 0, np.zeros(7), 0.9)


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        (lambda plane: plane.dot((1, 1), "red"), "colour must be one of"),
        (lambda plane: plane.label((1, 1), "here", "west"), "compass point"),
        (lambda plane: plane.line([(0, 1, 2), (0, 1, 4)]), "two finite numbers"),
        (lambda plane: plane.dot((1, -np.inf)), "two finite numbers"),
        (lambda _: views.Plane((1, 1), (0, 1)), "lower number to a higher"),
        (lambda _: views.backup_diagram(envs.machine(), "good", [0, 0], 0.8, action=1), "offers"),
    ],
)
def test_a_slip_is_named(slip, cause):
    with pytest.raises(ValueError, match=cause):
        slip(views.Plane((0, 2), (0, 2)))
