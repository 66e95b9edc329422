"""Build the site: python -m tools.site.build --help lists the options."""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import yaml

from dp_course.files import Refused
from dp_course.hosts.browser.site_course import OWN_FILE, OWN_VARIABLE
from tools.site.assets import write_assets
from tools.site.assignments import Published, publish
from tools.site.downloads import write_downloads
from tools.site.exercises import ASSIGNMENT_PAGE
from tools.site.link_previews import write_pictures
from tools.site.menu import grouped
from tools.site.npm import ROOT

PAGE_FOLDERS = ("book", "lessons", "exercises", "solutions")


def pages() -> list[str]:
    """Every page's source, such as "lessons/01_evaluation.ipynb"."""
    paths = (path for folder in PAGE_FOLDERS for path in sorted((ROOT / folder).glob("*")))
    return [p.relative_to(ROOT).as_posix() for p in paths if p.suffix in (".md", ".ipynb")]


class Site(NamedTuple):
    html: Path
    warnings: str


def build(
    output: Path, keep: Callable[[str], bool] = lambda page: True, assignments: Sequence[Path] = ()
) -> Site:
    """Build the pages that `keep` accepts into output/html, replacing that folder.

    The build runs on a copy that lacks the other pages, so nothing of them can reach the site.
    """
    command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
    command += ["build", ".", "--all", "--quiet", "-W", "--keep-going"]
    html, published = output / "html", publish(assignments)
    with TemporaryDirectory() as scratch:
        source = Path(scratch)
        _copy_sources(source, keep, published)
        write_assets(source / "book/static", published)
        (source / OWN_FILE).write_text(published.own_json, encoding="utf-8")
        environment = {**os.environ, OWN_VARIABLE: str(source / OWN_FILE)}
        run = subprocess.run(command, cwd=source, env=environment, capture_output=True, text=True)
        messages = run.stderr.replace(f"{source}/", "")
        if not (source / "_build/html/index.html").exists():
            raise RuntimeError(f"Jupyter Book built no site:\n{messages}")
        write_pictures(source / "_build/html")
        write_downloads(source / "_build/html")
        published.write_downloads(source / "_build/html")
        if html.exists():
            shutil.rmtree(html)
        shutil.copytree(source / "_build/html", html)
    return Site(html, (messages or run.stdout) if run.returncode else "")


def _copy_sources(source: Path, keep: Callable[[str], bool], published: Published) -> None:
    toc = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))
    for folder in (*PAGE_FOLDERS, "tools"):
        if (ROOT / folder).exists():
            shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("web"))
    shutil.copy(ROOT / "_config.yml", source)
    for page in pages():
        if not keep(page) and not page.startswith(toc["root"] + "."):
            (source / page).unlink(missing_ok=True)
    published.write_pages(source)
    entries = [{"file": ASSIGNMENT_PAGE + stem} for stem in published.assignments]
    toc["parts"].insert(1, {"caption": "Assignments", "chapters": entries})

    def remains(entry: dict[str, str]) -> bool:
        pattern = entry.get("glob") or entry["file"] + ".*"
        return any(source.glob(pattern)) or ("file" in entry and not any(ROOT.glob(pattern)))

    for part in toc["parts"]:
        part["chapters"] = grouped(list(filter(remains, part["chapters"])), source)
    toc["parts"] = [part for part in toc["parts"] if part["chapters"]]
    if not toc["parts"]:
        del toc["parts"]
    (source / "_toc.yml").write_text(yaml.safe_dump(toc), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=ROOT / "_build")
    parser.add_argument("--no-solutions", action="store_true")
    parser.add_argument("--assignments", type=Path, nargs="*", default=[], metavar="FILE")
    args = parser.parse_args()

    def keep(page: str) -> bool:
        return not (args.no_solutions and page.startswith("solutions/"))

    try:
        html, warnings = build(args.output, keep, args.assignments)
    except Refused as error:
        sys.exit(str(error))
    if warnings:
        sys.exit(f"{warnings}The site has faults: see above.")
    print(f"The site is built. To read it, open {(html / 'index.html').resolve().as_uri()}")


if __name__ == "__main__":
    main()
