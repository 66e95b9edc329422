"""A notebook editor on a real kernel, which sends what JupyterLab, VS Code or Colab sends."""

import os
from urllib.parse import quote

import nbformat
from jupyter_client import KernelManager
from nbformat import v4
from numpy import base_repr


class Editor:
    """JupyterLab."""

    def __init__(self, folder, name="hw.ipynb", **metadata):
        self.path, self.metadata = folder / name, metadata
        self.cells, self.deleted = {}, []

    def about(self, key):
        """The metadata of the request that runs a cell."""
        return {"cellId": key, "deletedCells": self.deleted}

    def launch(self):
        return {"cwd": self.path.parent, "env": os.environ | {"JPY_SESSION_NAME": str(self.path)}}

    def __enter__(self):
        self.kernel = KernelManager()
        self.kernel.start_kernel(**self.launch())
        self.client = self.kernel.client()
        self.client.start_channels()
        self.client.wait_for_ready(120)
        return self

    def __exit__(self, *_):
        self.client.stop_channels()
        self.kernel.shutdown_kernel(now=True)

    def delete(self, *ids):
        self.deleted += [each for each in ids if self.cells.pop(each, None) is not None]

    def save(self):
        cells = [v4.new_code_cell(text, id=key) for key, text in self.cells.items()]
        nbformat.write(v4.new_notebook(cells=cells, metadata=self.metadata), self.path)

    def run(self, key, text=None, on_start=None):
        """Type `text` into the cell, which is added at the end if it is new. Return its output."""
        self.cells[key] = self.cells[key] if text is None else text
        content = {"code": self.cells[key], "silent": False, "stop_on_error": False}
        request = self.client.session.msg("execute_request", content, metadata=self.about(key))
        self.client.shell_channel.send(request)
        self.deleted, shown = [], []
        if on_start:
            on_start()
        while True:
            reply = self.client.get_iopub_msg(timeout=120)
            content = reply["content"]
            if reply["parent_header"].get("msg_id") != request["header"]["msg_id"]:
                continue
            if content.get("execution_state") == "idle":
                return "\n".join(filter(None, shown))
            shown += [content.get("text"), content.get("data", {}).get("text/plain")]
            shown += content.get("traceback", [])

    def check(self, key="check", name="evaluate_policy"):
        """The headline. All of the feedback is then in `said`."""
        self.said = self.run(key, f'check("{name}")')
        return self.said.partition("\n")[0]


class WithoutIds(Editor):
    def about(self, key):
        return {}


class VSCode(Editor):
    """As in vscode-jupyter's cellExecution.ts. The address ends in a number, written in base 7."""

    def __enter__(self):
        self.handles = {}
        super().__enter__()
        self.client.execute_interactive(f"__vsc_ipynb_file__ = {str(self.path)!r}", silent=True)
        return self

    def launch(self):
        return {"cwd": self.path.parent.parent}  # where `jupyter.notebookFileRoot` may put it

    def about(self, key):
        handle = base_repr(self.handles.setdefault(key, len(self.handles)), 7)
        fragment = f"{'WX'[len(handle) - 1]}{handle}sZmlsZQ%3D%3D"
        return {"cellId": f"vscode-notebook-cell:{quote(str(self.path))}#{fragment}"}


class Colab(Editor):
    """As colabtools reads it, in _history.py. The notebook is not on the kernel's disk."""

    def launch(self):
        (content := self.path.parent / "content").mkdir(exist_ok=True)
        return {"cwd": content}

    def about(self, key):
        return {"colab": {"cell_id": key}}

    def send_notebook(self):
        """Stand in for Colab's page, which answers the request `get_ipynb` with its cells."""
        cells = [
            {"cell_type": "code", "metadata": {"id": key}, "source": text.splitlines(True)}
            for key, text in self.cells.items()
        ]
        reply = {"ipynb": {"nbformat": 4, "nbformat_minor": 0, "metadata": {}, "cells": cells}}
        module = f"types.SimpleNamespace(blocking_request={{'get_ipynb': {reply!r}}}.get)"
        code = f"import sys, types; sys.modules['google.colab._message'] = {module}"
        self.client.execute_interactive(code, silent=True)
