"""The chart, and the crops."""

import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from peers.export_materials import to_srgb
from peers.job import Frame
from peers.results import Results, headline, leads, peers_in
from peers.runners import TITLES

COLORS = {"cycles": "#d9730d", "mitsuba": "#2f6fb5"}
LEFT, TOP, BAR, GROUP, DOUBLING = 150, 62, 13, 34, 70  # In the chart's pixels.
MEAN = "mean without the best"
CROP, CAPTION, GAP = (160, 96), 14, 4
SCENES_ACROSS = 2


def chart(results: Results) -> str:
    """SVG: bars that grow from 1x, on a logarithmic axis."""
    by_peer = {peer: leads(results, peer) for peer in peers_in(results)}
    bars = {peer: by_scene | {MEAN: headline(by_scene)} for peer, by_scene in by_peer.items()}
    names = [*results, MEAN]
    powers = [0, *(math.log2(lead) for by_scene in bars.values() for lead in by_scene.values())]
    low, high = math.floor(min(powers)), max(math.ceil(max(powers)), 4)
    width, bottom = LEFT + (high - low) * DOUBLING + 50, TOP + GROUP * len(names)

    def x_of(lead: float) -> int:
        return round(LEFT + (math.log2(lead) - low) * DOUBLING)

    def text(x: int, y: int, words: str, anchor: str = "start", color: str = "#222") -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{color}">{words}</text>'

    shapes = [text(LEFT, 20, "Time to equal error, as a multiple of Irradia's")]
    for lead in (2.0**power for power in range(low, high + 1)):
        shapes.append(f'<path d="M{x_of(lead)} {TOP - 6}V{bottom}" stroke="#ccc"/>')
        shapes.append(text(x_of(lead), bottom + 16, f"{lead:g}x", "middle"))
    shapes += [text(LEFT - 8, TOP + i * GROUP + 17, name, "end") for i, name in enumerate(names)]
    for i, (peer, by_scene) in enumerate(bars.items()):
        shapes.append(text(LEFT + 90 * i, 42, f"&#9632; {TITLES[peer]}", color=COLORS[peer]))
        for name, lead in by_scene.items():
            y, (x, end) = TOP + names.index(name) * GROUP + i * BAR, sorted(map(x_of, (1, lead)))
            shapes.append(f'<path d="M{x} {y}H{end}v{BAR - 1}H{x}z" fill="{COLORS[peer]}"/>')
            shapes.append(text(end + 4, y + BAR - 2, f"{lead:.1f}"))
    size = f'width="{width}" height="{bottom + 26}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([head, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])


def crop(frame: Frame) -> Image.Image:
    """The middle of the picture, pixel for pixel."""
    picture = Image.fromarray((255 * to_srgb(frame.pixels) + 0.5).astype(np.uint8))
    left, top = (picture.width - CROP[0]) // 2, (picture.height - CROP[1]) // 2
    return picture.crop((left, top, left + CROP[0], top + CROP[1]))


def save_crops(frames: dict[str, dict[str, Frame]], path: Path) -> None:
    """`frames` is by scene, and then by renderer."""
    step, height = CROP[0] + GAP, CROP[1] + 2 * CAPTION + 2 * GAP
    width = len(TITLES) * step + 3 * GAP
    size = (SCENES_ACROSS * width, math.ceil(len(frames) / SCENES_ACROSS) * height)
    sheet = Image.new("RGB", size, "white")
    pen = ImageDraw.Draw(sheet)
    for i, (scene, row) in enumerate(frames.items()):
        left, top = i % SCENES_ACROSS * width + GAP, i // SCENES_ACROSS * height + GAP
        pen.text((left, top), scene, "black")
        for j, (renderer, frame) in enumerate(row.items()):
            caption = f"{TITLES[renderer]}: {frame.spp} spp in {frame.seconds:.1f} s"
            sheet.paste(crop(frame), (left + j * step, top + CAPTION))
            pen.text((left + j * step, top + CAPTION + CROP[1]), caption, "dimgray")
    sheet.save(path, quality=90, subsampling=0, optimize=True)
