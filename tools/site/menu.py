"""Groups each chapter's lesson, exercises and solutions in the menu."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from tools.site.links import PARTS

Entry = dict[str, Any]  # as in _toc.yml


def grouped(entries: list[Entry], source: Path) -> list[Entry]:
    """Replace the globs by one entry for each stem: its first page, with the others under it."""
    chapters: dict[str, list[str]] = defaultdict(list)
    for pattern in (entry["glob"] for entry in entries if "glob" in entry):
        for path in source.glob(f"{pattern}.ipynb"):
            chapters[path.stem].append(path.parent.name)
    result = [entry for entry in entries if "glob" not in entry]
    for stem, (first, *others) in sorted(chapters.items()):
        sections = [{"file": f"{folder}/{stem}", "title": PARTS[folder]} for folder in others]
        result.append({"file": f"{first}/{stem}"} | ({"sections": sections} if sections else {}))
    return result
