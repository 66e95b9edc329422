"""Display maths that JupyterLab renders must render on the site too."""

from tests.site.sites import MATHS
from tools.site.browser import open_page


def test_a_tagged_equation_may_break_its_lines(phone, instructors_copy):
    open_page(phone, instructors_copy / "html/book/maths.html")
    assert phone.locator("mjx-merror").count() == 0
    assert phone.locator("div.math mjx-labels").count() == len(MATHS)
    assert phone.evaluate("[...MathJax.startup.document.math].map(m => m.math.trim())") == MATHS
