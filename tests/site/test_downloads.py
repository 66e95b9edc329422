"""The site hands out the course."""

import io
import os
import re
import subprocess
import sys
import zipfile
from urllib.parse import urljoin
from urllib.request import urlopen

import pytest
from bs4 import BeautifulSoup

from dp_course import __version__
from tests.site.sites import AUTHOR, REPOSITORY
from tools.site.build import ROOT


@pytest.mark.installs
def test_from_the_site_alone_to_a_local_install(live, tmp_path):
    address = f"{live[0]}book/setup.html"
    page = BeautifulSoup(urlopen(address).read(), "html.parser")
    starter = urlopen(urljoin(address, page.select_one("a[href$='.zip']")["href"])).read()
    zipfile.ZipFile(io.BytesIO(starter)).extractall(tmp_path)
    commands = page.select_one(".highlight-bash").text.strip()
    assert commands.endswith("jupyter lab start-here.ipynb")
    commands += " --version\njupyter execute exercises/01_evaluation.ipynb\ndp-course check"
    path = os.pathsep.join([f"{sys.base_prefix}/bin", os.defpath])
    settings = {"PATH": path, "JUPYTER_DATA_DIR": str(tmp_path), "PIP_NO_COMPILE": "0"}
    settings["PIP_CONSTRAINT"] = str(ROOT / "tools/constraints.txt")
    done = subprocess.run(
        ["bash", "-ec", commands],
        cwd=tmp_path / "dp-course",
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert re.search(r"Next: \w+, in exercises/00_models.ipynb", done.stdout)


def test_setup_links_to_the_wheel_of_this_release(site):
    page = BeautifulSoup((site / "book/setup.html").read_text("utf-8"), "html.parser")
    [wheel] = site.glob("downloads/*.whl")
    assert __version__ in wheel.name
    assert set(re.findall(r"dp_course-[\w.-]+whl", str(page))) == {wheel.name}
    assert f"\n## {__version__}\n" in (ROOT / "CHANGELOG.md").read_text("utf-8")


def test_the_author_and_the_repository_take_effect(instructors_copy):
    page = BeautifulSoup(
        (instructors_copy / "html/book/setup.html").read_text("utf-8"), "html.parser"
    )
    assert AUTHOR in page.select_one(".component-author").text
    assert f"git clone {REPOSITORY} " in page.article.text
    assert page.select(f".bd-sidebar-primary a[href='{REPOSITORY}']")
