"""Refreshing, nbval and sliders, each under a real kernel."""

import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_notebook

from lesson_lib.views.sliders import WIDGET
from tools.refresh_outputs import refresh

SLIDER = """
from lesson_lib import views
def draw(k):
    return views.grid((1, 1), [[111, 222, 333][k]], digits=0, alt="One cell")
views.slider(draw, k=views.Control("k", range(3)))
"""
FIGURE = "fig, ax = views.subplots(); ax.plot([1, 2]); views.figure(fig, alt='A line')"


def notebook(*sources):
    return new_notebook(cells=[new_code_cell(source) for source in sources])


@pytest.fixture(scope="module")
def refreshed(tmp_path_factory):
    path = tmp_path_factory.mktemp("refreshed") / "lesson.ipynb"
    nbformat.write(notebook(SLIDER, FIGURE, "print(6 * 7)"), path)
    refresh(path)
    return path


def nbval(path):
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", path.name]
    return subprocess.run(command, cwd=path.parent, capture_output=True, text=True).stdout


def test_two_refreshes_give_the_same_bytes(refreshed):
    first = refreshed.read_bytes()
    refresh(refreshed)
    assert refreshed.read_bytes() == first


def test_a_changed_number_fails_nbval_even_in_a_frame_that_is_not_showing(refreshed, tmp_path):
    changed = nbformat.read(refreshed, 4)
    changed.cells[0].source = SLIDER.replace("333", "334")
    changed.cells[2].source = "print(6 * 8)"
    unchanged = nbformat.read(refreshed, 4).cells
    changed.cells += [
        new_code_cell(cell.source, outputs=cell.outputs, execution_count=1) for cell in unchanged
    ]
    nbformat.write(changed, tmp_path / "changed.ipynb")
    assert "2 failed, 4 passed" in nbval(tmp_path / "changed.ipynb")


def test_a_failed_refresh_leaves_the_file_alone(tmp_path):
    path = tmp_path / "lesson.ipynb"
    nbformat.write(notebook("1 / 0"), path)
    before = path.read_bytes()
    with pytest.raises(CellExecutionError):
        refresh(path)
    assert path.read_bytes() == before


def test_moving_a_live_slider_redraws_the_picture():
    lesson = notebook(SLIDER, "pass")
    client = NotebookClient(lesson, kernel_name="python3")

    def model(name):
        return next(item for item in client.widget_state.items() if item[1]["_model_name"] == name)

    with client.setup_kernel():
        client.execute_cell(lesson.cells[0], 0)
        assert WIDGET in lesson.cells[0].outputs[0].data
        assert ">111<" in model("HTMLModel")[1]["value"]
        # The message that a browser sends when the reader drags the handle.
        drag = {"method": "update", "state": {"index": 2}, "buffer_paths": []}
        content = {"comm_id": model("SelectionSliderModel")[0], "data": drag}
        client.kc.shell_channel.send(client.kc.session.msg("comm_msg", content))
        picture_id = f"IPY_MODEL_{model('HTMLModel')[0]}"
        lesson.cells[1].source = (
            "from ipywidgets import widget_serialization\n"
            f"print(widget_serialization['from_json']({picture_id!r}, None).value)"
        )
        client.execute_cell(lesson.cells[1], 1)
    assert ">333<" in lesson.cells[1].outputs[0].text
