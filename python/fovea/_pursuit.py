"""Attention and pursuit, which need nothing learned."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from ._calls import CData, Method, call, method_to_c
from ._geometry import Box, BoxLike, box_from_c, box_to_c
from ._handles import Handle, create, scoped
from ._native import ffi, lib
from ._pictures import Picture, image_of, to_photo
from ._results import Region
from ._video import USUAL_FPS, Footage, each_frame


@dataclass(frozen=True)
class Track:
    """Where a followed object is in one frame."""

    box: Box | None
    """None while it is hidden or gone. It is still being sought."""
    confidence: float
    """From 0 to 1: how like the object the box looks."""


def _track_from_c(track: CData) -> Track:
    return Track(box_from_c(track.box) if track.held else None, track.confidence)


class Tracker(Handle):
    """Follows the object that is in `box` in the `first` picture, through pictures of that size."""

    def __init__(self, first: Picture, box: BoxLike, *, method: Method = "default") -> None:
        photo = to_photo(first)
        start = (image_of(photo), box_to_c(box), method_to_c(method))
        super().__init__(
            create("fv_tracker", lib.fv_tracker_create, lib.fv_tracker_destroy, *start)
        )

    def update(self, picture: Picture) -> Track:
        """Finds the object in the next frame."""
        photo, found = to_photo(picture), ffi.new("fv_track *")
        with self._alone() as tracker:
            call(lib.fv_tracker_update, tracker, image_of(photo), found)
        return _track_from_c(found)


def observe(footage: Footage, options: CData, fps: float) -> Iterator[tuple[Track | None, CData]]:
    """Each frame's track, and the fv_shown that ends there or NULL. After the last frame comes the
    showing that was under way, with no track."""
    observer = create("fv_observer", lib.fv_observer_create, lib.fv_observer_destroy, options)
    seen = ffi.new("fv_observation *")
    for frame in each_frame(footage, fps):
        call(lib.fv_observer_step, observer, frame, seen)
        yield _track_from_c(seen.track), seen.shown
    yield None, lib.fv_observer_finish(observer)


def track(
    footage: Footage, *, method: Method = "default", fps: float = USUAL_FPS
) -> Iterator[Track]:
    """Notices the object that is being shown, and follows it: one result for each frame.

    `fps` is the rate of pictures that come without times. To start from a box, use a `Tracker`.
    """
    options = ffi.new("fv_observer_options *", lib.fv_observer_defaults())
    options.method, options.patience = method_to_c(method), math.inf
    return (held for held, _ in observe(footage, options, fps) if held)


def attend(picture: Picture, *, method: Method = "default") -> list[Region]:
    """What stands out in a picture, best first. Regions may nest."""
    options = ffi.new("fv_attention_options *", lib.fv_attention_defaults())
    options.method = method_to_c(method)
    photo = to_photo(picture, lib.FV_RECOGNITION_MAX_SIDE)
    with scoped("fv_regions", lib.fv_regions_free) as found:
        call(lib.fv_attend, image_of(photo), options, found)
        return [
            Region(box_from_c(lib.fv_photo_box_to_full(photo, region.box)), region.score)
            for region in (found.items[i] for i in range(found.count))
        ]
