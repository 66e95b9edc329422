"""Cuts the built pages into the sections that book/web/search ranks and quotes."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from zlib import crc32

from bs4 import BeautifulSoup, SoupStrainer, Tag
from sphinx.application import Sphinx

INDEX = "_static/search-sections.js"  # a script, since a page on disk may not fetch
# Code cells, the site's own remarks, a question's options, and the second copy of an equation.
LEFT_OUT = (
    ".cell, .doctest, script, style, .headerlink, .dp-page-links, .dp-aside, .dp-options, "
    ".dp-narrow, thead"
)
PASSAGES = ["p", "tr", "pre"]
SHORT_EQUATION = 80  # characters of TeX: about one line of a phone


@dataclass
class Section:
    """The page's `Section`. In its texts, maths is in dollar signs and code is in backticks."""

    address: str
    title: str
    trail: list[str]  # the page's title, and the headings above this one
    terms: list[str] = field(default_factory=list)  # what it puts in bold
    passages: list[str] = field(default_factory=list)
    links: int = 0  # how many of the course's links lead into it


def text_of(tag: Tag) -> str:
    return " ".join(tag.get_text().split())


def drop_answers(article: Tag) -> None:
    """Every fold but a proof holds a hint or an answer."""
    for fold in article.select("details"):
        if not (fold.summary and text_of(fold.summary).startswith("Proof")):
            fold.extract()


def flatten(article: Tag) -> None:
    """Write maths, code and table rows as text. An equation joins the sentence that leads to it."""
    for maths in article.select(".math"):
        tex = re.sub(r"\\tag\{.*?\}|\\displaystyle", "", text_of(maths)[2:-2]).strip()
        if maths.name == "span":
            maths.replace_with(f"${tex}$")
        elif lead := maths.find_previous("p"):
            lead.append(f" ${tex}$" if len(tex) <= SHORT_EQUATION and "&" not in tex else " …")
    for code in article.select("code, pre"):
        code.string = f"`{text_of(code)}`"
    for row in article.select("tr"):
        row.string = " · ".join(filter(None, map(text_of, row.select("td"))))


def heading_of(part: Tag) -> Tag | None:
    """A section's heading, or the signature of an entry in the library reference."""
    if part.name == "section":
        return part.find(re.compile(r"h\d"))
    return part.dt if part.name == "dl" and "py" in part.get_attribute_list("class") else None


def opening(docname: str, title: str) -> Section:
    """The part of a page before its first subheading. A chapter's number goes in the trail."""
    if numbered := re.fullmatch(r"(\d+)\. (.*)", title):
        return Section(f"{docname}.html", numbered[2], [f"Chapter {numbered[1]}"])
    return Section(f"{docname}.html", title, [])


def article_of(html: str) -> Tag:
    return BeautifulSoup(html, "html.parser", parse_only=SoupStrainer("article"))


def count_links(articles: dict[str, Tag]) -> Counter[str]:
    """For each section's address, the links to it or to one of its bold terms."""
    places = {}
    for docname, article in articles.items():
        places[f"{docname}.html", ""] = f"{docname}.html"
        for tag in article.select("section[id], section > span[id], strong[id]"):
            section = tag if tag.name == "section" else tag.find_parent("section")
            anchor = f"#{section['id']}" if section and section.find_parent("section") else ""
            places[f"{docname}.html", str(tag["id"])] = f"{docname}.html{anchor}"
    counts: Counter[str] = Counter()
    for docname, article in articles.items():
        for link in article.select("a.reference.internal"):
            path, _, anchor = unquote(str(link["href"])).partition("#")
            page = posixpath.normpath(f"{docname}/../{path}") if path else f"{docname}.html"
            if address := places.get((page, anchor)):
                counts[address] += 1
    return counts


def sections(docname: str, article: Tag) -> list[Section]:
    """This takes the article apart."""
    for part in article.select(LEFT_OUT):
        part.extract()
    drop_answers(article)
    flatten(article)
    found = []

    def read(part: Tag, section: Section | None) -> None:
        if heading := heading_of(part):
            anchor = str(heading.get("id") or part.get("id", ""))
            name = f"`{anchor.removeprefix('lesson_lib.')}`"
            title = name if part.name == "dl" else text_of(heading)
            if section:
                section = Section(
                    f"{docname}.html#{anchor}", title, [*section.trail, section.title]
                )
            else:
                section = opening(docname, title)
            found.append(section)
        if section and part.name in PASSAGES:
            section.terms += map(text_of, part.select("strong"))
            section.passages += filter(None, [text_of(part)])
        else:
            for child in part.find_all(True, recursive=False):
                read(child, section)

    read(article, None)
    return found


def drop_sphinx_search(app: Sphinx) -> None:
    app.builder.search = False  # type: ignore[attr-defined]


def add_page(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    """Once the other pages are written, write their sections and the page that searches them."""
    articles = {
        docname: article_of(Path(app.outdir, f"{docname}.html").read_text("utf-8"))
        for docname in sorted(app.env.found_docs)
        if not docname.startswith("solutions/")
    }
    links = count_links(articles)
    found = [
        asdict(replace(section, links=links[section.address]))
        for docname, article in articles.items()
        for section in sections(docname, article)
    ]
    script = f"const SECTIONS = {json.dumps(found, separators=(',', ':'))};".encode()
    path = Path(app.outdir, INDEX)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(script)
    yield "search", {"sections_script": f"{INDEX}?v={crc32(script):08x}"}, "course-search.html"


def add_script(app: Sphinx, page: str, *_: object) -> None:
    if page == "search":
        app.add_js_file("web/search.js", loading_method="defer")
