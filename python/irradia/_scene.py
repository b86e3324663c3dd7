"""A scene, and the snapshot of it that renders."""

import difflib
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NoReturn, Self, TypedDict, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _tables as tables
from ._context import Error, lend_context
from ._editor import Editor, to_json
from ._frame import Frame
from ._job import Job
from ._library import Address, FilePath, Handle, c_text, ir
from ._objects import Objects, Triangles, doubles
from ._rays import Hits, Rays
from ._snapshot import Snapshot, neighbors

T = TypeVar("T")
Paths = str | Iterable[str]
Settings = dict[str, dict[str, object]]  # By group: image, render and stage.

# What ir_render_update takes, so that the last snapshot can serve again.
KEEPS_SNAPSHOT = {"camera", "cameras", "image"}


class Options(TypedDict, total=False):
    """How a scene's work is done. None is the default."""

    threads: int | None
    """How many work. By default, one for each CPU that the process may use."""
    device: str | None
    """What takes the samples: auto, cpu, cuda, cuda:N or emulated."""
    local_rank: int | None
    """For processes that share a machine: auto and cuda take this GPU, modulo their number."""
    isa: str | None
    """The instruction set: auto, avx512, avx2, sse4.1, neon or scalar."""
    batch: int | None
    """How many paths a thread traces together. It never changes the picture."""
    strict: bool | None
    """Whether every warning is an error."""
    confine: FilePath | None
    """A folder, outside which nothing is read. By default a model reads only its own folder."""
    python: FilePath | None
    """The Python that has the extras for USD and the like. By default, this one."""


class Scene:
    """Shapes, materials, lights, a camera and settings, in the words of a scene file.

    Its parts are read, set and deleted by path:

        scene["materials.glass.ior"] = 1.7
        scene["camera"] = {"from": [4, 2, 6], "at": [0, 1, 0], "fov": 30}

    Any thread may use a scene; calls on one scene take turns.
    """

    def __init__(self, **options: Unpack[Options]) -> None:
        """An empty scene. `Options` lists the options, such as `threads` and `device`."""
        self._context = lend_context(self, options)
        self._editor = self._context.locked(lambda: Editor(self._context))
        self._snapshot: Handle | None = None
        self._built_with: Settings = {}
        self._camera_is_from_file = False

    @classmethod
    def load(
        cls,
        path: FilePath,
        *,
        animation: str | int | None = None,
        time: float | None = None,
        variant: str | int | None = None,
        scene: str | int | None = None,
        subdivide: str | None = None,
        **options: Unpack[Options],
    ) -> Self:
        """Reads a scene or model. A bare model gets a studio to light it.

        `animation`, `variant` and `scene` choose among a model's, by name or position, and
        `time` is in seconds. `subdivide` smooths its meshes: "auto", "catmull-clark" or "loop".
        The options are those of an empty scene.
        """
        self = cls(**options)
        self["import"] = {"animation": animation, "time": time, "variant": variant, "scene": scene}
        self["import.subdivide"] = subdivide
        self._context.keep_warm()
        arguments = (self._editor.handle, c_text(path))
        Job(self._context, None).run(lambda: self._check(ir.ir_scene_load(*arguments)))
        self._camera_is_from_file = self["camera.from"] is not None
        return self

    # Editing.

    def add(self, section: str, parameters: Mapping[str, object] = {}, /, **more: object) -> None:
        """Adds a member to a section, such as "objects", "lights", "materials" or "cameras".

        It is given as to `dict`: its `type`, its parameters, and a `name` if it needs one.
        """
        self[f"{section}.+"] = {**parameters, **more}

    def __getitem__(self, path: str) -> Any:
        """A parameter's value, what is set on an object, or the names in a section."""
        return _read_only(self._context.use(lambda: self._editor.get(path)))

    def __setitem__(self, path: str, value: object) -> None:
        """Sets a parameter, or replaces or makes an object."""

        def change() -> None:
            self._editor.set(path, value)
            self._camera_is_from_file &= path not in ("camera", "camera.from")

        self._edit([path], change)

    def __delitem__(self, path: str) -> None:
        """Returns a parameter or a group of settings to its default, or removes a member."""
        if path in tables.GROUPS:
            self[path] = dict.fromkeys(self[path])
        else:
            self[path] = {"environment": "none", "camera": {}}.get(path)

    def __contains__(self, path: str) -> bool:
        return self._context.use(lambda: self._editor.has(path))

    __iter__ = None

    def info(self) -> dict[str, Any]:
        """Counts, bounds, names, cameras, animations, variants and files, as `irradia info`."""
        facts: dict[str, Any] = self._work(
            lambda: self._context.json(ir.ir_scene_describe, self._editor.handle)
        )
        return facts

    # Moving, measuring and removing, in the scene's coordinates. `paths` is a path or several. A
    # section's name stands for all its members, and a name that members share for all of those.

    def translate(self, paths: Paths, offset: ArrayLike) -> None:
        """Moves shapes, lights or cameras by `offset`, from where they are."""
        by = Address(doubles("offset", offset, 3))

        def translate(handle: int) -> Any:
            return ir.ir_object_translate(handle, by)

        self._edit_objects(paths, lambda objects: objects.move(translate))

    def rotate(
        self, paths: Paths, axis: ArrayLike, degrees: float, *, about: ArrayLike | None = None
    ) -> None:
        """Turns them anticlockwise, as seen from the tip of `axis`.

        `about` is the point that stays still. By default it is the middle of their bounds.
        """
        turn = (Address(doubles("axis", axis, 3)), float(degrees))

        def rotate(handle: int, pivot: Address | None) -> Any:
            return ir.ir_object_rotate(handle, *turn, pivot)

        self._edit_objects(paths, lambda objects: objects.move_about(about, rotate))

    def scale(self, paths: Paths, factor: ArrayLike, *, about: ArrayLike | None = None) -> None:
        """Scales them by a factor, or by one for each of the scene's axes. See `rotate`."""
        by = Address(doubles("factor", np.full(3, factor) if np.ndim(factor) == 0 else factor, 3))

        def scale(handle: int, pivot: Address | None) -> Any:
            return ir.ir_object_scale(handle, by, pivot)

        self._edit_objects(paths, lambda objects: objects.move_about(about, scale))

    def apply_transform(self, paths: Paths, matrix: ArrayLike) -> None:
        """Moves them by a 4x4 matrix that multiplies column vectors."""
        by = Address(doubles("matrix", matrix, 4, 4))

        def apply(handle: int) -> Any:
            return ir.ir_object_apply_transform(handle, by)

        self._edit_objects(paths, lambda objects: objects.move(apply))

    def remove(self, paths: Paths) -> None:
        """Takes objects out of the scene, wherever they are used, and frees them.

        They leave their sections and groups, instances of them go too, and a parameter that links
        to one returns to its default. `del scene[path]` only takes a member out of its section.
        """
        self._edit_objects(paths, Objects.remove)
        self._camera_is_from_file &= self["camera.from"] is not None

    def bounds(self, paths: Paths) -> NDArray[np.float64]:
        """(2, 3): the low and high corners of the smallest box around them, without any planes."""
        return self._read_objects(paths, Objects.bounds)

    def transform(self, path: str) -> NDArray[np.float64]:
        """(4, 4): from an object's own coordinates to the scene's, through the groups around it."""
        return self._read_objects(path, Objects.transform)

    def triangles(self, paths: Paths) -> Triangles:
        """Shapes, and all that is in them, as one mesh in the scene's coordinates."""
        return self._read_objects(paths, Objects.triangles)

    def array(self, path: str) -> NDArray[Any]:
        """A copy of an array parameter as it was set, such as "objects.sail.positions"."""
        owner, _, name = path.rpartition(".")
        return self._read_objects(owner or name, lambda objects: objects.array(name))

    # Rendering.

    def render(
        self,
        *,
        progress: Callable[[float], object] | None = None,
        preview: Callable[[NDArray[np.float32]], object] | None = None,
        checkpoint: FilePath | None = None,
        checkpoint_every: float = 60,
        previous: Snapshot | None = None,
        next: Snapshot | None = None,
        **settings: object,
    ) -> Frame:
        """Renders a picture. Only what has changed since the last one is built again.

        `settings` are parameters of `image`, `render` and `stage`, for this call alone: `size`,
        `spp`, `passes`, `background`, `denoise`, `seed` and so on.

        `progress` is called on this thread, ten times a second, with the fraction done. Ctrl-C, or
        an exception from `progress`, stops the render; the same call then goes on from there.
        `preview` is called likewise about once a second, with the `noisy` pass so far.

        `checkpoint` names a file to resume from, and to keep the samples in: every
        `checkpoint_every` seconds, when stopped, and at the end.

        `previous` and `next` are the states that the passes `backward_flow` and `flow` lead to.
        """
        if not checkpoint_every > 0:
            raise ValueError("checkpoint_every must be a number of seconds above 0")
        grouped = _group(settings)
        if "spp" in grouped["render"]:  # Alone, it gives exactly so many.
            grouped["render"] = {"noise": None, "time": None} | grouped["render"]
        state = None if checkpoint is None else c_text(checkpoint)
        job = Job(self._context, progress, preview)

        def work() -> Frame:
            render = self._snapshot_with(grouped)
            if state:  # The file's samples are not for later calls.
                self._snapshot = None
            with neighbors(self._context, self, render, previous, next):
                job.render(render, state, checkpoint_every)
                return Frame._of(self._context, render, job)

        return job.run(work)

    def snapshot(self, **settings: object) -> Snapshot:
        """The scene and its camera as they stand, for optical flow. `settings` are `render`'s."""
        grouped = _group({"passes": "flow", "denoise": False, "spp": 1} | settings)

        def work() -> Snapshot:
            self._context.keep_warm()
            with self._temporary_settings(grouped):
                render = self._context.make(
                    ir.ir_render_create, ir.ir_render_destroy, self._editor.handle
                )
            return Snapshot._of(self._context, self, render)

        return Job(self._context, None).run(work)

    # The user's own rays. Origins and directions are (..., 3), and are broadcast together.

    def intersect(
        self, origins: ArrayLike, directions: ArrayLike, limits: ArrayLike | None = None
    ) -> Hits:
        """The nearest hit of each ray, as far as `origin + limit * direction`."""
        rays = Rays(origins, directions, limits)
        answers = {
            "distance": rays.answers(np.float64),
            "point": rays.answers(np.float64, 3),
            "normal": rays.answers(np.float32, 3),
            "uv": rays.answers(np.float32, 2),
            "object": rays.answers(np.int32),
            "primitive": rays.answers(np.int32),
        }
        self._cast(ir.ir_intersect, rays, *answers.values())
        return Hits(**answers)

    def occluded(
        self, origins: ArrayLike, directions: ArrayLike, limits: ArrayLike | None = None
    ) -> NDArray[np.bool_]:
        """Whether each ray hits anything, as far as `origin + limit * direction`."""
        rays = Rays(origins, directions, limits)
        answers = rays.answers(np.bool_)
        self._cast(ir.ir_occluded, rays, answers)
        return answers

    def radiance(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        spp: int = 64,
        first_sample: int = 0,
        **settings: object,
    ) -> NDArray[np.float32]:
        """(..., 4): the mean of `spp` paths along each ray, as premultiplied RGBA, not denoised.

        To refine the result, call again with `first_sample` counted on, and average. `settings` are
        those of `render`.
        """
        if not 0 < operator.index(spp) < 2**32:
            raise ValueError(f"spp must be a count from 1, not {spp}")
        if not 0 <= operator.index(first_sample) < 2**32:
            raise ValueError(f"first_sample must be a count from 0, not {first_sample}")
        rays, grouped = Rays(origins, directions, None), _group(settings)
        colors = rays.answers(np.float32, 4)
        job = Job(self._context, None)

        def work() -> None:
            render = self._snapshot_with(grouped)
            arguments = (
                render,
                *rays.arguments,
                None,
                int(first_sample),
                int(spp),
                Address(colors),
            )
            job.trace(render, lambda: ir.ir_radiance(*arguments))

        job.run(work)
        return colors

    def __reduce__(self) -> NoReturn:
        raise TypeError("a scene cannot be pickled or copied; load or build it where it is used")

    def _edit(self, paths: Iterable[str], edit: Callable[[], None]) -> None:
        def work() -> None:
            snapshot = self._snapshot
            if any(path.partition(".")[0] not in KEEPS_SNAPSHOT for path in paths):
                self._snapshot = None
            try:
                edit()
            except Error:  # Nothing has changed, so a stopped render can still go on.
                self._snapshot = snapshot
                raise

        self._context.use(work)

    def _edit_objects(self, paths: Paths, edit: Callable[[Objects], None]) -> None:
        listed = _listed(paths)
        self._context.keep_warm()
        self._edit(listed, lambda: edit(Objects(self._editor, listed)))

    def _read_objects(self, paths: Paths, read: Callable[[Objects], T]) -> T:
        listed = _listed(paths)
        self._context.keep_warm()
        return self._context.use(lambda: read(Objects(self._editor, listed)))

    # Work that runs under the context's lock.

    def _work(self, work: Callable[[], Any]) -> Any:
        self._context.keep_warm()
        return self._context.use(work)

    def _check(self, status: int) -> None:
        self._context.check(status)

    def _cast(self, function: Any, rays: Rays, *answers: NDArray[Any]) -> None:
        def work() -> None:
            has_own_stage = self._snapshot and not self._built_with["stage"]
            render = self._snapshot if has_own_stage else self._snapshot_with(_group({}))
            outputs = (Address(answer) for answer in answers)
            self._check(function(render, *rays.arguments, rays.limits, *outputs))

        self._work(work)

    def _snapshot_with(self, settings: Settings) -> Handle:
        """A snapshot of the scene as it stands, with these settings."""
        self._context.keep_warm()
        built_with: Settings = {
            group: {name: to_json(value) for name, value in settings[group].items()}
            for group in settings.keys() - KEEPS_SNAPSHOT
        }
        with self._temporary_settings(settings):
            if self._camera_is_from_file and settings["stage"].get("normalize"):
                self._context.warn(
                    "the file's camera is not in normalized coordinates; "
                    'del scene["camera"] to frame the model'
                )
            if self._snapshot and built_with == self._built_with:
                self._check(ir.ir_render_update(self._snapshot, self._editor.handle))
            else:
                self._snapshot = None  # The new one needs its memory.
                self._built_with = built_with
                self._snapshot = self._context.make(
                    ir.ir_render_create, ir.ir_render_destroy, self._editor.handle
                )
        return self._snapshot

    @contextmanager
    def _temporary_settings(self, settings: Settings) -> Iterator[None]:
        before = {group: self._editor.get(group) for group in settings if settings[group]}
        try:
            for group in before:
                self._editor.set(group, settings[group])
            yield
        finally:
            for group, values in before.items():
                self._editor.set(group, {name: values.get(name) for name in settings[group]})


def _listed(paths: Paths) -> list[str]:
    return [paths] if isinstance(paths, str) else list(paths)


def _group(keywords: Mapping[str, object]) -> Settings:
    settings: Settings = {group: {} for group in tables.SETTINGS.values()}
    for name, value in keywords.items():
        if name not in tables.SETTINGS:
            near = difflib.get_close_matches(name, tables.SETTINGS, 1)
            guess = f"Did you mean '{near[0]}'? " if near else ""
            raise TypeError(
                f"a render has no keyword '{name}'. {guess}Links, and what is not in image, render "
                "or stage, are set as scene[PATH]"
            )
        if value is not None:
            settings[tables.SETTINGS[name]][name] = value
    return settings


class _ReadOnlyDict(dict[str, Any]):
    """A copy cannot change the scene, so an attempt to change it must fail."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("this is a copy; to change the scene, assign to scene[PATH]")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def _read_only(value: Any) -> Any:
    if isinstance(value, dict):
        return _ReadOnlyDict({key: _read_only(member) for key, member in value.items()})
    return tuple(map(_read_only, value)) if isinstance(value, list) else value
