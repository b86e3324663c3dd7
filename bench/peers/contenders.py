"""Which of a peer's ways to render a scene are run. All get a small picture, and the promising ones
a large one."""

from dataclasses import replace

from peers.job import Choices, Run
from peers.modes import QUICK
from peers.portable import Scene
from peers.trial import Trial
from peers.tuning import best_choices, is_too_slow

# How far behind on the small picture a way may be. Guiding learns more from a large one.
MARGIN, GUIDING_MARGIN = 1.15, 1.5


def ways(peer: str, trial: Trial) -> list[Choices]:
    case = trial.case
    changes: list[Choices] = [{"variant": "llvm_ad_rgb"}, {"variant": "scalar_rgb"}]
    if peer == "cycles":
        changes = [{"use_guiding": False}, {"use_guiding": True}]
        if any(x.type == "glass" for x in Scene.load(trial.job.folder).materials.values()):
            changes.append({"use_guiding": False, "shadow_caustics": True})
    found = (best_choices(peer, case.name) | change for change in changes)
    return [choices for choices in found if not is_too_slow(case.name, choices)]


def label(choices: Choices) -> str:
    """Tells a peer's ways apart."""
    if "variant" in choices:
        return "scalar" if choices["variant"] == "scalar_rgb" else "LLVM"
    if choices.get("shadow_caustics"):
        return "shadow caustics"
    return "guided" if choices["use_guiding"] else "unguided"


def runs_of(peer: str, trial: Trial) -> dict[str, Run | None]:
    """By way. None stands for a run that is due, but is neither stored nor allowed now."""
    small = replace(trial, mode=QUICK)
    choices = {label(x): x for x in ways(peer, trial)}
    runs = {way: small.peer_run(peer, x) for way, x in choices.items()}
    if trial.mode == QUICK:
        return runs
    costs = {way: small.cost(run) for way, run in runs.items() if run}

    def is_promising(way: str) -> bool:
        if way not in costs or (trial.case.is_hard and way in {"guided", "unguided"}):
            return True
        return costs[way] <= (GUIDING_MARGIN if way == "guided" else MARGIN) * min(costs.values())

    return {way: trial.peer_run(peer, x) for way, x in choices.items() if is_promising(way)}
