"""Scenes that show the light on a floor, and geometric optics to say what that light should be."""

import json

import numpy as np
from scenes import matte

WATER = 1.33
UP = np.array([0.0, 1, 0])

# So little light comes back to a floor of this albedo that it can be left out.
DARK = 0.01


def glass(**more):
    return {"type": "glass", **more}


def floor(albedo=DARK):
    return {"type": "plane", "material": matte(albedo)}


def slab(bottom, top, material, width=200):
    size, center = [width, top - bottom, width], [0, (top + bottom) / 2, 0]
    return {"type": "box", "size": size, "center": center, "material": material}


def mirror(width=8, height=4, **metal):
    """It stands on the floor at x = 0."""
    transform = [{"rotate": [0, 0, 1, -90]}, {"translate": [0, height / 2, 0]}]
    material = {"type": "metal", **metal}
    return {"type": "quad", "size": [height, width], "material": material, "transform": transform}


def slanted(degrees):
    """Toward a light that is this far from the zenith, and throws shadows toward +x."""
    return np.array([-np.sin(np.radians(degrees)), np.cos(np.radians(degrees)), 0])


def sun(degrees, **more):
    return {"type": "sun", "from": list(slanted(degrees)), "irradiance": 1, **more}


class Patch:
    """A square of floor around (x, 0, 0). In a picture of it, x runs right and z down."""

    def __init__(self, x, side):
        self.x, self.side = x, side

    def camera(self, height=1e-3):
        """By default it is under all else, so that it sees the floor alone."""
        pose = {"from": [self.x, height, 0], "at": [self.x, 0, 0], "up": [0, 0, -1]}
        return {"type": "orthographic", "size": self.side, **pose}

    def points(self, count):
        """The middles of `count` by `count` cells."""
        steps = ((np.arange(count) + 0.5) / count - 0.5) * self.side
        x, z = np.meshgrid(self.x + steps, steps)
        return np.stack([x, 0 * x, z], -1)

    def irradiance(self, count, origins, directions, flux):
        """What rays leave in each cell."""
        falls = directions[:, 1] < 0
        origins, directions = origins[falls], directions[falls]
        x, _, z = (origins - directions * (origins[:, 1:2] / directions[:, 1:2])).T
        edges = np.linspace(-self.side / 2, self.side / 2, count + 1)
        sums = np.histogram2d(z, x - self.x, [edges, edges], weights=flux[falls])[0]
        return sums * (count / self.side) ** 2


def scene_text(objects, size, **sections):
    """It has no `render` settings but those that are given."""
    image = {"size": size, "filter": "box", **sections.get("image", {})}
    return json.dumps({**sections, "objects": objects, "image": image})


def picture_of(irradia, objects, *options, size=32, **sections):
    return irradia.render(scene_text(objects, size, **sections), *options)


def light_on(irradia, patch, objects, *options, albedo=DARK, **more):
    """The irradiance that each pixel shows, with a floor put under the objects."""
    picture = picture_of(
        irradia, [floor(albedo), *objects], *options, camera=patch.camera(), **more
    )
    return picture.mean(axis=2, dtype=float) * np.pi / albedo


def cells(values, count):
    """The means of `count` by `count` blocks."""
    side = len(values) // count
    return values.reshape(count, side, count, side, *values.shape[2:]).mean(axis=(1, 3))


# Optics.


def dot(a, b):
    return np.sum(a * b, axis=-1, keepdims=True)


def unit(vectors):
    return vectors / np.sqrt(dot(vectors, vectors))


def cosine_beyond(cosine, index):
    """Snell's law. `index` is the far side's over the near side's. 0 where no light passes."""
    return np.sqrt(np.maximum(1 - (1 - cosine**2) / index**2, 0))


def fresnel(cosine, index):
    beyond = cosine_beyond(cosine, index)
    across = (cosine - index * beyond) / (cosine + index * beyond)
    along = (index * cosine - beyond) / (index * cosine + beyond)
    return (across**2 + along**2) / 2


def over_the_sky(function):
    """Its mean over the hemisphere, weighed by the cosine, which it takes."""
    cosines = (np.arange(4096) + 0.5) / 4096
    return np.mean(2 * cosines * function(cosines))


def meet(directions, normals, index):
    """The reflected and refracted directions, and the reflected share. Normals face the rays."""
    cosine = -dot(directions, normals)
    refracted = directions / index + (cosine / index - cosine_beyond(cosine, index)) * normals
    return directions + 2 * cosine * normals, refracted, fresnel(cosine[..., 0], index)


def from_a_bulb(points, bulb):
    """The irradiance of level ground, for an intensity of 1."""
    offsets = np.subtract(bulb, points)
    return offsets[..., 1] / np.linalg.norm(offsets, axis=-1) ** 3


def light_past_a_ball(patch, count, center, radius, toward_sun=None, bulb=None, index=1.5):
    """The irradiance in each cell, from a sun of irradiance 1 or a bulb of intensity 1."""
    center, ray_count = np.array(center, float), 100_000
    number = np.arange(ray_count) + 0.5
    height, turn = 1 - 2 * number / ray_count, number * np.pi * (3 - np.sqrt(5))
    ring = np.sqrt(1 - height**2)
    normals = np.stack([ring * np.cos(turn), height, ring * np.sin(turn)], -1)

    def light_at(points):
        if bulb is None:
            return np.broadcast_to(toward_sun, points.shape), np.ones(points.shape[:-1])
        return unit(bulb - points), 1 / dot(bulb - points, bulb - points)[..., 0]

    toward, strength = light_at(center + radius * normals)
    flux = strength * dot(toward, normals)[:, 0] * 4 * np.pi * radius**2 / ray_count
    normals, toward, flux = normals[flux > 0], toward[flux > 0], flux[flux > 0]
    reflected, inside, share = meet(-toward, normals, index)
    total = patch.irradiance(count, center + radius * normals, reflected, flux * share)
    flux = flux * (1 - share)
    for _ in range(6):
        normals = normals - 2 * dot(normals, inside) * inside
        inside, leaving, share = meet(inside, -normals, 1 / index)
        total += patch.irradiance(count, center + radius * normals, leaving, flux * (1 - share))
        flux = flux * share

    points = patch.points(count * (256 // count))
    toward, strength = light_at(points)
    is_open = np.linalg.norm(np.cross(center - points, toward), axis=-1) > radius
    return total + cells(is_open * strength * toward[..., 1], count)


def light_past_a_block(patch, count, low, high, toward_sun, left_after_a_unit=1, index=1.5):
    """The same along x, for a box of glass that has no ends in z, and a sun that has no z."""
    low, high, ray_count = np.array(low), np.array(high), 20_000
    x = patch.x + 4 * patch.side * ((np.arange(ray_count) + 0.5) / ray_count - 0.5)
    origins = np.stack([x, 0 * x, 0 * x], -1) + 100 * toward_sun
    directions = np.tile(-toward_sun, (ray_count, 1))
    flux = np.full(ray_count, toward_sun[1] * 4 * patch.side**2 / ray_count / count)

    def crossings(pick, sign):
        """The distance to the face by which each ray goes in or out, and its outward normal."""
        ends = pick(*((corner - origins[:, :2]) / directions[:, :2] for corner in (low, high)))
        faces = np.eye(3)[np.argmin(sign * ends, axis=1)]
        return dot(faces[:, :2], ends), sign * faces * np.sign(directions)

    (near, normals), (far, _) = crossings(np.minimum, -1), crossings(np.maximum, 1)
    hits = (near < far)[:, 0]
    total = patch.irradiance(count, origins, directions, flux * ~hits)
    origins, flux = origins + near * directions, flux * hits
    reflected, directions, share = meet(directions, normals, index)
    total += patch.irradiance(count, origins, reflected, flux * share)
    flux = flux * (1 - share)
    for _ in range(10):
        far, normals = crossings(np.maximum, 1)
        origins, flux = origins + far * directions, flux * left_after_a_unit ** np.abs(far[:, 0])
        directions, leaving, share = meet(directions, -normals, 1 / index)
        total += patch.irradiance(count, origins, leaving, flux * (1 - share))
        flux = flux * share
    return total.sum(axis=0)


# A glass ball, the floor that its shadow falls on, and the sun.
BALL = {"type": "sphere", "center": [0, 1.5, 0], "radius": 1, "material": glass()}
UNDER_BALL = Patch(1.5, 3)
BALL_IN_SUN = {"objects": [BALL], "lights": [sun(45)]}


def light_past_the_ball(count):
    return light_past_a_ball(UNDER_BALL, count, BALL["center"], 1, slanted(45))
