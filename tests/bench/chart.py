"""Bar charts as SVG."""

from collections.abc import Sequence
from html import escape

COLOURS = ("#8a8f98", "#e69f00", "#0072b2")
WIDTH, LABELS, LONGEST_BAR, BAR = 640, 120, 460, 14


def text(x: float, y: float, words: str, weight: str = "normal") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" font-weight="{weight}">{escape(words)}</text>'


def bar(x: float, y: float, length: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{length:.0f}" height="12" fill="{colour}"/>'


def bar_chart(title: str, series: Sequence[str], panels: dict[str, dict[str, list[float]]]) -> str:
    """Each panel has groups of bars, one for each of the series. All have one scale."""
    most = max(max(values) for groups in panels.values() for values in groups.values())
    parts = [text(12, 24, title, "bold")]
    for place, (name, colour) in enumerate(zip(series, COLOURS)):
        x = LABELS + 110 * place
        parts += [bar(x, 36, 12, colour), text(x + 18, 47, name)]
    y = 56
    for heading, groups in panels.items():
        parts.append(text(12, y + 20, heading, "bold"))
        y += 30
        for label, values in groups.items():
            parts.append(text(12, y + BAR * len(values) / 2 + 4, label))
            for value, colour in zip(values, COLOURS):
                length = LONGEST_BAR * value / most
                parts += [bar(LABELS, y, length, colour)]
                parts += [text(LABELS + length + 6, y + 11, f"{value:.2f}")]
                y += BAR
            y += 10
    size = f'width="{WIDTH}" height="{y}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" '
    opening += f'font-size="12">\n<rect {size} fill="white"/>'
    return "\n".join([opening, *parts, "</svg>\n"])
