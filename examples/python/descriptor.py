"""Names photos by a descriptor of our own, which is the share of each of 64 colours.

python descriptor.py TREE PHOTO...      # TREE has a folder of photos for each object
"""

import sys

import numpy as np
from numpy.typing import NDArray

import fovea


def colours(picture: NDArray[np.uint8], mask: NDArray[np.bool_]) -> NDArray[np.float64]:
    bins = picture[mask] // 64 @ np.array([16, 4, 1])
    return np.bincount(bins, minlength=64) / len(bins)


tree, *photos = sys.argv[1:]
fovea.register_descriptor("colours", colours, length=64)
memory = fovea.Memory("example.fovea", features="colours")
memory.learn_tree(tree)
for photo in photos:
    print(memory.recognize(photo).object or "unknown")
