"""The results as Markdown."""

import statistics
import sys
from pathlib import Path

from peers.contenders import label
from peers.results import (
    Figures,
    Results,
    Row,
    forgiving,
    headline,
    leads,
    misses,
    peers_in,
    uncertainty,
    whole,
)
from peers.runners import IRRADIA, TITLES

START, END = "<!-- start of the results -->\n", "<!-- end of the results -->\n"


def table(head: list[str], rows: list[list[str]], text_columns: int) -> str:
    rule = ["---"] * text_columns + ["---:"] * (len(head) - text_columns)
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, rule, *rows])


def times(lead: float) -> str:
    return f"{lead:.2f}x" if lead < 2 else f"{lead:.1f}x"


def summary(results: Results) -> str:
    def column(peer: str) -> dict[str, str]:
        by_scene = leads(results, peer)
        narrowest, widest = (pick(by_scene, key=by_scene.__getitem__) for pick in (min, max))
        losses = [scene for scene, lead in by_scene.items() if lead < 1]
        return {
            "**Geometric mean without the best scene**": f"**{times(headline(by_scene))}**",
            "**Narrowest lead**": f"**{times(by_scene[narrowest])}**, {narrowest}",
            "Scenes that Irradia loses": ", ".join(losses) or "none",
            "The best scene, which is left out": f"{times(by_scene[widest])}, {widest}",
            "The mean with the peer's bias forgiven": times(
                headline(leads(results, peer, forgiving))
            ),
            "The mean with no pixel left out": times(headline(leads(results, peer, whole))),
            "The mean of all the scenes": times(statistics.geometric_mean(by_scene.values())),
        }

    columns = {TITLES[peer]: column(peer) for peer in peers_in(results)}
    names = next(iter(columns.values()))
    rows = [[name, *(cells[name] for cells in columns.values())] for name in names]
    return table(["Time to equal error, over Irradia's", *columns], rows, 1)


def scene_leads(results: Results) -> str:
    def cells(scene: str, row: Row, peer: str) -> list[str]:
        if peer not in row:
            return [""] * 3
        one = {scene: row}
        found = leads(one, peer)[scene], *(leads(one, peer, x)[scene] for x in (forgiving, whole))
        lead, *others = (times(x) if x >= 1 else f"**{times(x)}, a loss**" for x in found)
        return [f"{lead} ± {uncertainty(row, peer):.0%} ({label(row[peer][0].choices)})", *others]

    peers = peers_in(results)
    head = [name for peer in peers for name in (TITLES[peer], "Bias forgiven", "Every pixel")]
    rows = [
        [scene, *(cell for peer in peers for cell in cells(scene, row, peer))]
        for scene, row in results.items()
    ]
    return table(["Scene", *head], rows, 1)


def details(results: Results) -> str:
    def cells(renderer: str, way: Figures) -> dict[str, str]:
        suffix = "" if renderer == IRRADIA else f", {label(way.choices)}"
        return {
            "Renderer": TITLES[renderer] + suffix,
            "Seconds": f"{way.seconds:.2f}",
            "Relative MSE": f"{way.error.trimmed:#.3g}",
            "Product": f"{way.cost:#.3g}",
            "Bias": f"{way.error.bias / way.error.trimmed:.0%}",
            "Mean": f"{way.error.mean_gap:+.1%}",
            "Msamples/s": f"{way.samples_per_second / 1e6:.2f}",
            "Load s": f"{way.load_seconds:.2f}",
            "Build s": f"{way.build_seconds:.2f}",
            "Peak MB": f"{way.peak_bytes / 1e6:.0f}",
            "Lanes": f"{way.lane_use:.0%}" if way.lane_use else "",
        }

    rows = [
        {"Scene": scene if renderer == IRRADIA else ""} | cells(renderer, way)
        for scene, row in results.items()
        for renderer, ways in row.items()
        for way in ways
    ]
    return table(list(rows[0]), [list(row.values()) for row in rows], 2)


def markdown(results: Results, conditions: str) -> str:
    versions = dict.fromkeys(ways[0].version for row in results.values() for ways in row.values())
    head = f"{', '.join(versions)}.\n{conditions}\n"
    if not peers_in(results):
        return "\n".join([head, details(results)])
    missed = "".join(f"- Missed: {miss}.\n" for miss in misses(results))
    verdict = missed or "None of these misses a target.\n"
    runs = f"<details><summary>Every run</summary>\n\n{details(results)}\n</details>\n"
    return "\n".join([head, summary(results), verdict, scene_leads(results), runs])


def rewrite(page: Path, text: str) -> None:
    before, start, rest = page.read_text().partition(START)
    _, end, after = rest.partition(END)
    if not (start and end):
        sys.exit(f"{page} has no place for the results; add the lines\n{START}{END}")
    page.write_text(f"{before}{START}\n{text}\n{END}{after}")
