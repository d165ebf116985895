"""The bodies of Memory's methods that ask it something."""

import os
from collections.abc import Callable, Iterator
from typing import Any

from ._calls import CData, call, from_c, path_to_c
from ._errors import ArgumentError
from ._geometry import Box, box_from_c
from ._handles import create, scoped
from ._jobs import Job, Line, Names
from ._native import ffi, lib
from ._pictures import Picture, image_of, to_photo
from ._results import Answer, Detection
from ._video import Footage, each_frame


def _name(text: CData) -> str | None:
    return from_c(text) if text else None


def _recognizer(job: Job) -> CData:
    return create("fv_recognizer", lib.fv_job_recognizer, lib.fv_recognizer_destroy, job.struct)


def recognize(job: Job, inputs: list[Any]) -> Answer:
    if len(inputs) == 1 and isinstance(inputs[0], str | os.PathLike):
        # A live source is answered once for each showing, and the first will do.
        job.on_line = lambda line: job.stop()
        lines = job.run(lib.fv_job_recognize, job.paths(inputs))
        if not lines:
            raise ArgumentError(f"{inputs[0]}: nothing was shown")
        return Answer(
            lines[0]["object"], lines[0]["best"], lines[0]["score"], lines[0].get("rival")
        )

    def ask() -> Answer:
        photos = [to_photo(picture, lib.FV_RECOGNITION_MAX_SIDE) for picture in inputs]
        pictures = job.array("fv_image", [photo.picture for photo in photos])
        recognizer, answer = _recognizer(job), ffi.new("fv_answer *")
        call(lib.fv_recognize, recognizer, *pictures, answer)
        return Answer(_name(answer.object), from_c(answer.best), answer.score, _name(answer.rival))

    return job.do(ask)


def _detection_from_c(photo: CData, found: CData) -> Detection:
    box = box_from_c(lib.fv_photo_box_to_full(photo, found.box))
    return Detection(from_c(found.object), box, found.score, found.trusted, _name(found.rival))


def find(job: Job, picture: Picture, only: Names, untrusted: bool) -> list[Detection]:
    options = ffi.new("fv_find_options *", {"untrusted": untrusted})
    options.only, options.only_count = job.names(only)

    def ask() -> list[Detection]:
        photo, recognizer = to_photo(picture, lib.FV_RECOGNITION_MAX_SIDE), _recognizer(job)
        with scoped("fv_detections", lib.fv_detections_free) as found:
            call(lib.fv_find, recognizer, image_of(photo), options, found)
            return [_detection_from_c(photo, found.items[i]) for i in range(found.count)]

    return job.do(ask)


def _detection(line: Line) -> Detection:
    box, rival = Box(*line["box"]), line.get("rival")
    return Detection(line["object"], box, line["score"], line["trusted"], rival, line.get("id"))


def follow(
    new_job: Callable[[], Job], footage: Footage, only: list[str], untrusted: bool
) -> Iterator[list[Detection]]:
    first = new_job()
    first.do(lambda: _recognizer(first))  # The slow start, where Ctrl-C is heard.
    request = ffi.new("fv_find_request *", {"only": first.names(only), "all": untrusted})
    finder = create(
        "fv_finder", lib.fv_finder_create, lib.fv_finder_destroy, request, keep=(request, first)
    )
    name = path_to_c(footage) if isinstance(footage, str | os.PathLike) else b"the frames"

    def step(job: Job, frame: CData) -> Line:
        job.do(
            lambda: call(lib.fv_finder_step, finder, job.struct, name, image_of(frame)), here=True
        )
        return job.lines[0]

    for frame in each_frame(footage):
        yield [_detection(line) for line in step(new_job(), frame)["detections"]]
