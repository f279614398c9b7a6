"""Fits the user's text into a box."""

import re

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path


def wrap(text: str, letters: int, lines: int) -> str:
    """Break after spaces and underscores. Too long a text loses its middle, not its end:
    that is where the questions of one block differ."""
    pieces = re.findall(rf"[^ _]{{1,{letters}}}_? ?|_ ?", " ".join(text.split()))
    wrapped = _fill(pieces, letters)
    if len(wrapped) > lines:
        tail = ""
        while pieces and (len(tail) < letters // 2 or len(tail + pieces[-1]) < letters):
            tail = pieces.pop() + tail
        start = "" if lines > 1 else wrapped[0][: letters // 2]
        wrapped[lines - 1 :] = [f"{start}…{tail[len(start) + 1 - letters :]}"]
    return "\n".join(line.strip() for line in wrapped)


def _fill(pieces: list[str], letters: int) -> list[str]:
    filled = [""]
    for piece in pieces:
        if filled[-1] and len((filled[-1] + piece).rstrip()) > letters:
            filled.append("")
        filled[-1] += piece
    return filled


def fitted(text: str, size: float, weight: str, inches: float) -> float:
    """This font size, or a smaller one if wide letters would overflow."""
    font = FontProperties(size=size, weight=weight)
    widths = [
        text_to_path.get_text_width_height_descent(line, font, False)[0]
        for line in text.split("\n")
    ]
    return size * min(1.0, 72 * inches / max(*widths, 1.0))
