import nbformat

from tools.site.build import ROOT


def lines(folder):
    notebooks = [nbformat.read(path, 4) for path in ROOT.glob(f"{folder}/*.ipynb")]
    return {
        line.strip() for nb in notebooks for cell in nb.cells for line in cell.source.splitlines()
    }


def test_a_site_without_solutions_holds_no_trace_of_them(instructors_copy):
    html = instructors_copy / "html"
    files = [path for path in html.rglob("*") if path.is_file()]
    assert not [path for path in files if "solutions" in path.relative_to(html).parts]
    assert list(html.glob("exercises/*.html"))
    published = "".join(
        path.read_text(encoding="utf-8")
        for path in files
        if path.suffix in (".html", ".ipynb") or path.name == "search-sections.js"
    )
    for solution in ROOT.glob("solutions/*.ipynb"):
        assert f"solutions/{solution.stem}" not in published
    exercises = "".join(p.read_text(encoding="utf-8") for p in html.rglob("exercises/*"))
    answers = {line for line in lines("solutions") - lines("exercises") if len(line) > 40}
    assert answers
    assert not [line for line in answers if line in exercises]
