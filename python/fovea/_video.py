"""Frames from files, cameras and streams, or from the caller."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._calls import AnyPath, CData, Listener, call, path_to_c
from ._errors import ArgumentError
from ._handles import Handle, create
from ._native import ffi, lib
from ._pictures import Picture, to_array, to_photo
from ._signals import interruptibly


@dataclass(frozen=True, eq=False)
class Frame:
    """A picture at its place in a video. Make these yourself to give your frames their times."""

    picture: Picture
    index: int
    """From 0. Dropped frames are counted, so on a live source it can jump."""
    time: float
    """Seconds since the first frame."""


@dataclass(frozen=True, eq=False)
class VideoFrame(Frame):
    """A frame of a `Video`: upright RGB, and the caller's to keep."""

    picture: NDArray[np.uint8]


Footage: TypeAlias = AnyPath | Iterable[Frame | Picture]
"""A video file, a camera or a stream's URL; or any run of frames or pictures."""

USUAL_FPS = 30.0


class Video(Handle):
    """The frames of a video file, a camera such as /dev/video0, or a stream's URL.

    A live source gives its newest frame, and drops those before it. `size` (width, height) and
    `fps` are what to ask of a camera.
    """

    def __init__(self, source: AnyPath, *, size: tuple[int, int] = (0, 0), fps: float = 0) -> None:
        self._listener = Listener()
        user = ffi.new_handle(self._listener)
        options = ffi.new("fv_video_options *", lib.fv_video_defaults())
        options.width, options.height, options.fps = *size, fps
        options.should_stop, options.context = lib.should_stop, user
        making = ("fv_video", lib.fv_video_open, lib.fv_video_close, path_to_c(source), options)
        video = interruptibly(lambda: create(*making, keep=user), self._listener.stop)
        super().__init__(video)
        self.fps: float = lib.fv_video_fps(video)
        """Frames a second, as the source states it."""
        self.is_live: bool = lib.fv_video_is_live(video)

    def close(self) -> None:
        """Releases the source. A thread that waits for its next frame sees the video end."""
        self._listener.stop()
        super().close()

    def __iter__(self) -> Iterator[VideoFrame]:
        return self

    def __next__(self) -> VideoFrame:
        read = ffi.new("fv_video_frame **")
        with self._alone() as video:
            try:
                call(lib.fv_video_read, video, read)
            finally:
                self._listener.raise_failure()
            if not read[0]:
                raise StopIteration
            return VideoFrame(to_array(read[0].picture), read[0].index, read[0].time)


def each_frame(footage: Footage, fps: float = USUAL_FPS) -> Iterator[CData]:
    """Each as an fv_video_frame that lasts until the next. Bare pictures come at `fps`."""
    if not fps > 0:
        raise ArgumentError(f"fps must be above 0, not {fps}")
    if isinstance(footage, str | os.PathLike):
        with Video(footage) as video:
            yield from each_frame(video)
        return
    if isinstance(footage, np.ndarray) and footage.shape[2:] in ((), (1,), (3,), (4,)):
        raise ArgumentError("footage is a run of pictures, and this array is just one")
    for index, item in enumerate(footage):
        frame = item if isinstance(item, Frame) else Frame(item, index, index / fps)
        photo = to_photo(frame.picture)
        fields = {"picture": photo.picture, "index": frame.index, "time": frame.time}
        yield ffi.new("fv_video_frame *", fields)
