"""Read a lesson's predictions, so that a test can hold its accepted option to a computed one."""

import re

from tools.reading_time import LESSONS, parts, prose


def accepted(chapter, words):
    """The option that is answered "Yes", in the one prediction that has these words."""
    boxes = re.findall(r"(?m)^> \*\*Predict.*(?:\n>.*)*", prose(parts(LESSONS[chapter])[0]))
    [box] = [box for box in boxes if words in box]
    [option] = re.findall(r"<summary>(.*)</summary>\n>\n> \*\*Yes", box)
    return option
