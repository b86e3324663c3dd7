"""Each peer's ways to render caustics, with the best settings that were found for each scene."""

from dataclasses import dataclass, field

from peers.install import CYCLES, LUXCORE, MITSUBA, Peer
from peers.job import Choices
from peers.tuning import best_choices


@dataclass(frozen=True)
class Contender:
    title: str
    peer: Peer
    common: Choices
    by_scene: dict[str, Choices] = field(default_factory=dict)

    def choices(self, scene: str) -> Choices:
        return dict(sorted((self.common | self.by_scene.get(scene, {})).items()))


def merging(radius: float) -> Choices:
    """The first radius is a share of the scene's."""
    return {
        "renderengine.type": "BIDIRVMCPU",
        "sampler.type": "RANDOM",  # Sobol takes seconds to start, with a sampler for every path.
        "sampler.random.bucketsize": 1,
        "bidirvm.startradius.scale": radius,
    }


def light_tracing(share: float) -> Choices:
    """Path tracing, and Metropolis light tracing for caustics, which takes that share of paths."""
    return {
        "renderengine.type": "PATHCPU",
        "path.hybridbackforward.enable": share > 0,
        "path.hybridbackforward.partition": 1 - share,
    }


def caustic_cache(radius: float, photons: int, depth: int) -> Choices:
    """So many photons are traced anew after every other sample, and the radius stays."""
    settings: Choices = {
        "sampler.type": "RANDOM",
        "photon.maxcount": photons,
        "photon.maxdepth": depth,
        "visibility.lookup.radius": 0.1,  # Its own search for one takes seconds.
        "visibility.maxsamplecount": 32768,
        "caustic.enabled": True,
        "caustic.maxsize": photons,
        "caustic.updatespp": 1,
        "caustic.lookup.radius": radius,
        "caustic.updatespp.minradius": radius,
    }
    return {f"path.photongi.{name}": value for name, value in settings.items()}


BIDIRECTIONAL: Choices = {"renderengine.type": "BIDIRCPU", "sampler.type": "METROPOLIS"}
CYCLES_BASE: Choices = best_choices("cycles", "") | {"glass_subdivisions": 6}
MITSUBA_BASE: Choices = best_choices("mitsuba", "") | {
    "sampler": "independent",
    "lights_by_power": False,
}

CONTENDERS = [
    Contender("LuxCore bidirectional", LUXCORE, BIDIRECTIONAL),
    Contender(
        "LuxCore merging",
        LUXCORE,
        {},
        {"ball": merging(0.003), "pool": merging(0.005), "water-caustic": merging(0.005)},
    ),
    Contender(
        "LuxCore caustic cache",
        LUXCORE,
        {},
        {
            "ball": light_tracing(0.6) | caustic_cache(0.02, 20_000, 4),
            "pool": light_tracing(0) | caustic_cache(0.01, 500_000, 2),
            "water-caustic": light_tracing(0) | caustic_cache(0.02, 40_000, 6),
        },
    ),
    Contender("Cycles shadow caustics", CYCLES, CYCLES_BASE | {"shadow_caustics": True}),
    Contender("Cycles guiding", CYCLES, CYCLES_BASE | {"use_guiding": True}),
    Contender("Mitsuba path", MITSUBA, MITSUBA_BASE),
    Contender("Mitsuba ptracer", MITSUBA, MITSUBA_BASE | {"integrator": "ptracer"}),
]
