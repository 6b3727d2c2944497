"""Draws docs/speed.svg from the table of ratios in docs/performance.md."""

import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
FONT = 'font-family="sans-serif" font-size="12"'
WIDTH, LEFT, TOP, ROW = 640, 250, 40, 22

rows = re.findall(
    r"^\| `[\w-]+` \| (.+?) \| [\d.]+ \| [\d.]+ \| ([\d.]+) \|$", (DOCS / "performance.md").read_text("utf-8"), re.M
)
bars = sorted(((float(ratio), escape(name)) for name, ratio in rows), reverse=True)
unit, height = (WIDTH - LEFT - 60) / bars[0][0], TOP + ROW * (len(bars) + 1) + 10
shapes = [f'<text x="{LEFT}" y="24" font-weight="bold">Times as fast as Mesa llvmpipe, on the same picture</text>']
for number, (ratio, name) in enumerate([*bars, (1.0, "llvmpipe")]):
    y, color = TOP + ROW * number, "#d9622b" if number < len(bars) else "#8a8f98"
    shapes += [
        f'<text x="{LEFT - 8}" y="{y + 12}" text-anchor="end">{name}</text>',
        f'<rect x="{LEFT}" y="{y}" width="{ratio * unit:.1f}" height="{ROW - 6}" fill="{color}"/>',
        f'<text x="{LEFT + ratio * unit + 6:.1f}" y="{y + 12}">{ratio:g}</text>',
    ]
head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" {FONT}>'
paper = f'<rect width="{WIDTH}" height="{height}" fill="white"/>'
(DOCS / "speed.svg").write_text("\n".join([head, paper, *shapes, "</svg>\n"]), "utf-8")
