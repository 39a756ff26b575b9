"""The chart of docs/performance.md: a dot for each report, and a bar for each system's mean."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean

WIDTH, LEFT, RIGHT, ROW = 760, 250, 30, 56
COLOURS = ("#1a7f37", "#8c959f")


def draw_chart(seconds: Mapping[str, Sequence[float]], path: Path) -> None:
    """The first system is ours."""
    max_seconds = max(map(max, seconds.values()))
    unit, bottom = (WIDTH - LEFT - RIGHT) / max_seconds, 40 + ROW * len(seconds)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 30}" '
        'font-family="sans-serif" font-size="14" fill="#1f2328">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="12" y="24" font-weight="bold">Seconds for one summary. '
        "A bar is the mean, and a dot is a report.</text>",
    ]
    for tick in range(0, int(max_seconds) + 1, int(max_seconds // 8) + 1):
        x = LEFT + tick * unit
        parts.append(f'<path d="M{x:.0f} 40V{bottom}" stroke="#d8dee4"/>')
        parts.append(f'<text x="{x:.0f}" y="{bottom + 18}" text-anchor="middle">{tick}</text>')
    for row, (name, times) in enumerate(seconds.items()):
        y, colour = 40 + ROW * row + ROW // 2, COLOURS[row > 0]
        parts += [
            f'<text x="12" y="{y + 5}">{name}: {mean(times):.2f} s</text>',
            f'<rect x="{LEFT}" y="{y - 16}" width="{mean(times) * unit:.0f}" height="32" '
            f'fill="{colour}" opacity=".55"/>',
            *(
                f'<circle cx="{LEFT + duration * unit:.0f}" cy="{y - 10 + index % 5 * 5}" r="2"/>'
                for index, duration in enumerate(times)
            ),
        ]
    path.write_text("\n".join([*parts, "</svg>\n"]), encoding="utf-8")
