"""The outcome of the race, as a table and as a sheet of pictures."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from peers.export_materials import to_srgb
from peers.job import Frame
from peers.portable import Floats
from PIL import Image, ImageDraw

from caustics.accuracy import Accuracy

TARGET = 5
CAPTION = 14  # Its height in pixels.


@dataclass(frozen=True)
class Entry:
    title: str
    frame: Frame
    seconds: float
    accuracy: Accuracy


@dataclass(frozen=True)
class Race:
    scene: str
    reference: Floats
    irradia: list[Entry]  # At doubling sample counts.
    peers: list[Entry]

    def lead(self, peer: Entry) -> float:
        """The peer's time over Irradia's to the same error, which is read off logarithmic axes.

        It is understated where one sample is enough, and 0 where Irradia never gets there.
        """
        errors = np.minimum.accumulate([step.accuracy.error for step in self.irradia])
        times = [step.seconds for step in self.irradia]
        wanted = -np.log(peer.accuracy.error)
        log_time = np.interp(wanted, -np.log(errors), np.log(times), right=np.inf)
        return float(peer.seconds / np.exp(log_time))

    @property
    def least_lead(self) -> float | None:
        """Over the peers that get the scene right, if any does."""
        return min((self.lead(x) for x in self.peers if x.accuracy.is_right), default=None)

    @property
    def meets_target(self) -> bool:
        lead = self.least_lead
        return self.irradia[-1].accuracy.is_right and (lead is None or lead >= TARGET)


def row(scene: str, entry: Entry, lead: str) -> str:
    x = entry.accuracy
    return (
        f"| {scene} | {entry.title} | {entry.seconds:.2f} | {entry.frame.spp} | {x.error:.4f} "
        f"| {x.whole_error:.4f} | {x.mean_gap:+.1%} | {x.pattern_gap:.1%} "
        f"| {'yes' if x.is_right else 'no'} | {lead} |"
    )


def verdict(race: Race) -> str:
    lead = race.least_lead
    found = "no peer is right" if lead is None else f"{lead:.1f}x the best peer that is right"
    return f"- {race.scene}: {found}{'' if race.meets_target else '. The target is missed'}."


def markdown(races: list[Race]) -> str:
    lines = [
        "| Scene | Renderer | CPU s | spp | Error | All pixels | Mean | Pattern | Right | Lead |",
        "| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | --- | ---: |",
    ]
    for race in races:
        lines += [row(race.scene, step, "") for step in race.irradia]
        lines += [row(race.scene, peer, f"{race.lead(peer):.1f}x") for peer in race.peers]
    return "\n".join([*lines, "", *map(verdict, races)])


def save_pictures(races: list[Race], path: Path) -> None:
    """A column for each scene."""
    side = len(races[0].reference)
    size = len(races) * side, (len(races[0].peers) + 2) * (side + CAPTION)
    sheet = Image.new("RGB", size, "white")
    for column, race in enumerate(races):
        entries = [race.irradia[-1], *race.peers]
        pictures = {f"{x.title}, {x.seconds:.1f} s": x.frame.pixels for x in entries}
        for i, (caption, pixels) in enumerate(({"Reference": race.reference} | pictures).items()):
            left, top = column * side, i * (side + CAPTION)
            ImageDraw.Draw(sheet).text((left + 2, top + 1), caption, "black")
            levels = (255 * to_srgb(np.nan_to_num(pixels)) + 0.5).astype(np.uint8)
            sheet.paste(Image.fromarray(levels), (left, top + CAPTION))
    sheet.save(path)
