"""How a report is set out."""

from textwrap import fill


class Text(str):
    """A string that a notebook shows as it would print."""

    def __repr__(self) -> str:
        return str(self)


def labelled(lines: dict[str, str]) -> Text:
    """Short paragraphs, each beside its label."""
    wrapped = (
        fill(text, 80, initial_indent=f"{label:<10}", subsequent_indent=" " * 10)
        for label, text in lines.items()
    )
    return Text("\n".join(wrapped))


def counted(n: int, noun: str) -> str:
    """A number with its noun."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"
