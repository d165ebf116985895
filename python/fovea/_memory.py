"""Teaching objects, asking about them, and looking after them."""

import copy
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from . import _missions, _questions, _teaching
from ._calls import AnyPath, CData, Method, call, from_c, to_c
from ._errors import NotFoundError
from ._geometry import BoxLike
from ._handles import Handle, create, scoped
from ._jobs import Job, Names, Options, Settings, listed
from ._missions import Listen, Searched, Site
from ._native import ffi, lib
from ._pictures import Picture, to_array
from ._results import Answer, Detection, Lesson, Showing, View
from ._robot import Robot
from ._video import USUAL_FPS, Footage


def _new_session() -> CData:
    return create("fv_session", lib.fv_session_create, lib.fv_session_destroy)


def _flatten(inputs: Iterable[Picture | Iterable[Picture]]) -> list[Any]:
    pictures: list[Any] = []
    for item in inputs:
        if isinstance(item, Iterator):
            # It may fill one buffer again and again.
            pictures += (
                one if isinstance(one, os.PathLike) else copy.deepcopy(one) for one in item
            )
        else:
            pictures += item if isinstance(item, list | tuple) else [item]
    return pictures


class Memory(Handle):
    """The objects that have been taught: one file, which the first lesson makes.

    Each change is saved at once, and each question sees what any process has taught by then. Any
    number of threads may share a memory. It can be pickled, and used after a fork.

    Args:
        path: The file. By default the command's: $FOVEA_MEMORY, else one in the user's data folder.
        features: Of "histogram", "sift", "dinov2" and your own. By default $FOVEA_FEATURES, else
            those three.
        method: "paper" runs each method as its paper published it.
        seed: Seeds whatever is random.
        settings: The parameters of the command's `--set`, such as `{"trust": 0.8}`.
    """

    def __init__(
        self,
        path: AnyPath | None = None,
        *,
        features: Names | None = None,
        method: Method = "default",
        seed: int = 0,
        settings: Settings | None = None,
    ) -> None:
        super().__init__(_new_session())
        self._options = Options(
            None if path is None else Path(path).expanduser().absolute(),
            None if features is None else listed(features),
            method,
            seed,
            dict(settings or {}),
        )
        self._job().run(lib.fv_job_check, here=True)

    def __repr__(self) -> str:
        return (
            f"Memory({os.fspath(self._options.memory)!r})" if self._options.memory else "Memory()"
        )

    def __reduce__(self) -> tuple[object, ...]:
        return Memory, (), {"_options": self._options}

    def _job(self) -> Job:
        if self._process != os.getpid() and self._pointer is not None:
            super().__init__(_new_session())
        return Job(self._options, self._shared())

    def learn(
        self,
        name: str,
        *inputs: Picture | Iterable[Picture],
        box: BoxLike | None = None,
        mask: NDArray[Any] | None = None,
    ) -> Lesson:
        """Learns an object, or adds views to it: from all the inputs, or on failure from none.

        If every input is a path, they may also be folders, videos, cameras and streams. Fovea finds
        the object by itself, unless a `box` (x, y, w, h), a `mask` that is not zero on the object,
        or a picture's transparency says where it is. A box or mask holds for every picture.
        """
        return _teaching.learn(self._job(), name, _flatten(inputs), box, mask)

    def learn_tree(self, folder: AnyPath) -> list[Lesson]:
        """Learns one object from each subfolder. If one fails, the others are still learned."""
        return _teaching.learn_tree(self._job(), folder)

    def watch(
        self, footage: Footage, *, learn: bool = True, fps: float = USUAL_FPS
    ) -> Iterator[Showing]:
        """Names each thing that is held up to the camera, and learns it if it is new.

        It reads frames only while you ask for the next showing. `fps` is the rate of pictures that
        come without times.
        """
        return _teaching.watch(self._job, footage, learn, fps)

    def recognize(self, *inputs: Picture | Iterable[Picture]) -> Answer:
        """Names the one object that all the pictures show, or one folder or video."""
        return _questions.recognize(self._job(), _flatten(inputs))

    def find(
        self, picture: Picture, *, only: Names = (), untrusted: bool = False
    ) -> list[Detection]:
        """Locates every known object in a picture, best first.

        `only` names the objects to report. `untrusted` adds the candidates that are not trusted.
        """
        return _questions.find(self._job(), picture, only, untrusted)

    def follow(
        self, footage: Footage, *, only: Names = (), untrusted: bool = False
    ) -> Iterator[list[Detection]]:
        """`find` for each frame, but faster: it searches now and then, and tracks in between."""
        return _questions.follow(self._job, footage, listed(only), untrusted)

    def search(
        self,
        names: Names,
        robot: Robot | str,
        *,
        output: AnyPath | None = None,
        time_limit: float | None = None,
        approach: bool = False,
        return_home: bool = False,
        collect: bool = False,
        site: Site | None = None,
        calibration: AnyPath | None = None,
        on_event: Listen | None = None,
    ) -> Searched:
        """Sends a robot through a building to look for objects. A missing one is no error.

        After Ctrl-C or any exception, the base is stopped and the report is still written.

        Args:
            names: One name or several.
            robot: A `Robot`, or an address such as "sim:flat/world.yaml" or "ros2".
            output: A folder for the report, the photos and the map.
            time_limit: Seconds by the robot's clock. By default the command's.
            approach: End facing the first of the names that was found.
            return_home: End at the start.
            collect: Circle what was found, and add the views to this memory.
            site: A saved map, and limits to where the robot drives.
            calibration: A file from `fovea calibrate`.
            on_event: Told of each `Event`. The robot drives on meanwhile, so be quick. It may raise
                `Stop`.
        """
        job = self._job()
        request = ffi.new("fv_search_request *", {"names": job.names(names)})
        request.output, request.calibration = job.path(output), job.path(calibration)
        request.time_limit = _missions.limit_to_c(time_limit)
        request.approach, request.return_home, request.collect = approach, return_home, collect
        return _missions.search(job, request, robot, site, on_event)

    def objects(self) -> dict[str, int]:
        """How many views each object has, by its name. Empty if there is no file yet."""
        try:
            file = _teaching.open_file(self._job(), lib.FV_MEMORY_EXISTING)
        except NotFoundError:
            return {}
        with scoped("fv_objects", lib.fv_objects_free) as known:
            call(lib.fv_memory_list, file, known)
            listed_objects = (known.items[i] for i in range(known.count))
            return {from_c(one.name): one.views for one in listed_objects}

    def views(self, name: str) -> list[View]:
        """An object's stored pictures, in the order of teaching."""
        file = _teaching.open_file(self._job(), lib.FV_MEMORY_EXISTING)
        with scoped("fv_view_ids", lib.fv_view_ids_free) as ids:
            call(lib.fv_memory_list_views, file, to_c(name), ids)
            return [_read_view(file, name, ids.items[i]) for i in range(ids.count)]

    def rename(self, name: str, new_name: str) -> None:
        """Gives an object a name that no other has."""
        self._job().run(lib.fv_job_rename, to_c(name), to_c(new_name))

    def merge(self, name: str, into: str) -> None:
        """Gives the views of `name` to the object `into`; `name` is then gone."""
        self._job().run(lib.fv_job_merge, to_c(name), to_c(into))

    def forget(self, *names: str, purge: bool = False) -> None:
        """Forgets objects. `purge` erases their pictures for good, and cannot be undone."""
        job = self._job()
        job.run(lib.fv_job_forget, job.names(names), purge)

    def forget_view(self, name: str, view: View | int) -> None:
        """Removes one view, given as itself or by its id. An object with none left is forgotten."""
        view_id = view.id if isinstance(view, View) else view
        self._job().run(lib.fv_job_forget_view, to_c(name), view_id)

    def undo(self) -> str:
        """Takes back the last change, and says what it was."""
        return str(self._job().run(lib.fv_job_undo)[0]["undone"])

    def export(self, folder: AnyPath) -> None:
        """Writes each view and its mask into a new or empty folder, as a tree for `learn_tree`."""
        job = self._job()
        job.run(lib.fv_job_export, job.path(folder))


def _read_view(file: CData, name: str, view_id: int) -> View:
    with (
        scoped("fv_image", lib.fv_image_free) as picture,
        scoped("fv_image", lib.fv_image_free) as mask,
    ):
        call(lib.fv_memory_view_by_id, file, to_c(name), view_id, picture, mask)
        return View(view_id, to_array(picture), to_array(mask) != 0)
