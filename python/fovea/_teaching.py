"""The bodies of Memory's methods that add to it."""

import glob
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

from numpy.typing import NDArray

from ._calls import AnyPath, CData, call, from_c, to_c, warn
from ._errors import ArgumentError, Error
from ._geometry import Box, BoxLike, box_to_c
from ._handles import create
from ._jobs import Job, Line
from ._native import ffi, lib
from ._pictures import Picture, to_mask, to_photo
from ._pursuit import observe
from ._results import Lesson, Showing
from ._video import Footage

EVENTS: dict[int, Literal["recognized", "learned"]] = {
    lib.FV_WATCH_RECOGNIZED: "recognized",
    lib.FV_WATCH_LEARNED: "learned",
}


def open_file(job: Job, mode: int) -> CData:
    making = ("fv_memory", lib.fv_job_open_memory, lib.fv_memory_close, job.struct, mode)
    return job.do(lambda: create(*making))


def _lesson(line: Line) -> Lesson:
    boxes = tuple(Box(*box) for box in line["boxes"])
    return Lesson(line["object"], line["views"], boxes, tuple(line["features"]))


def _is_mask(path: Path) -> bool:
    return path.name.lower().endswith(".mask.png")


def _with_masks_beside(job: Job, picture: Picture, number: int) -> list[dict[str, Any]]:
    """A file and what may be its mask, as inputs in RAM; or nothing if no mask is concerned."""
    if not (isinstance(picture, str | os.PathLike) and os.path.isfile(picture)):
        return []
    photo = Path(picture)
    paths = [photo, *filter(_is_mask, photo.parent.glob(f"{glob.escape(photo.stem)}.*"))]
    if not any(map(_is_mask, paths)):
        return []
    files = []
    for path in paths:
        data = job.keep(ffi.from_buffer(path.read_bytes()))
        name = job.path(f"picture {number}, {path.name}")
        files.append({"name": name, "data": data, "size": len(data)})
    return files


def _hold(job: Job, pictures: list[Picture], mask: NDArray[Any] | None) -> tuple[CData, int]:
    """Gives the job the pictures as inputs in RAM, and returns their names."""
    outline = None if mask is None else job.keep(to_mask(mask))
    held = []
    for number, picture in enumerate(pictures, 1):
        if outline is None and (files := _with_masks_beside(job, picture, number)):
            held += files
            continue
        photo = job.keep(to_photo(picture))
        name = job.text(f"picture {number}")
        held.append(
            {
                "name": name,
                "picture": photo.picture,
                "mask": outline.picture if outline else photo.mask,
            }
        )
    job.struct.held = job.array("fv_input", held)
    return job.array("char *", [one["name"] for one in held])


def learn(
    job: Job, name: str, inputs: list[Any], box: BoxLike | None, mask: NDArray[Any] | None
) -> Lesson:
    called = to_c(name)
    if not inputs:
        raise ArgumentError(f'there is nothing to learn "{name}" from; give at least one picture')
    if box is not None and mask is not None:
        raise ArgumentError("give a box or a mask, not both")
    are_paths = mask is None and all(isinstance(one, str | os.PathLike) for one in inputs)
    names = job.paths(inputs) if are_paths else _hold(job, inputs, mask)
    return _lesson(job.run(lib.fv_job_learn, called, names, box_to_c(box))[0])


def learn_tree(job: Job, folder: AnyPath) -> list[Lesson]:
    try:
        return [_lesson(line) for line in job.run(lib.fv_job_learn_tree, job.path(folder))]
    except Error as failure:
        causes = [
            line["error"] for line in job.lines if line.get("error") not in (None, str(failure))
        ]
        raise type(failure)("\n".join([str(failure), *causes])) from None


def _showing(shown: CData, event: CData) -> Showing:
    return Showing(
        event=EVENTS.get(event.outcome, "unknown"),
        object=from_c(event.object) or None,
        frames=(shown.first_frame, shown.last_frame),
        best=from_c(event.best) or None,
        score=event.score,
        rival=from_c(event.rival) or None,
        views=event.views,
        added=event.added,
    )


def watch(
    new_job: Callable[[], Job], footage: Footage, learns: bool, fps: float
) -> Iterator[Showing]:
    job = new_job()
    observing, watching = ffi.new("fv_observer_options *"), ffi.new("fv_watcher_options *")
    job.run(lib.fv_job_watch_options, observing, watching)
    watching.learn = learns
    file = open_file(job, lib.FV_MEMORY_CREATE if learns else lib.FV_MEMORY_EXISTING)
    watcher = create(
        "fv_watcher", lib.fv_watcher_create, lib.fv_watcher_destroy, file, watching, keep=file
    )
    event = ffi.new("fv_watch_event *")
    for _, shown in observe(footage, observing, fps):
        if not shown:
            continue
        new_job()  # Refuses if the memory has been closed meanwhile.
        try:
            call(lib.fv_watcher_decide, watcher, shown, event)
        except ArgumentError as cause:
            warn(f"frames {shown.first_frame}-{shown.last_frame} are passed over: {cause}")
            continue
        if event.outcome == lib.FV_WATCH_FULL:
            warn(
                "this was not learned, as too many objects have no name yet; rename or forget some"
            )
        yield _showing(shown, event)
