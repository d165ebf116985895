"""Learns an object from one photo, and finds it in another.

python find.py mug.jpg kitchen.jpg
"""

import sys

import fovea

photo, scene = sys.argv[1:]
memory = fovea.Memory("example.fovea")
memory.learn("thing", photo)
for found in memory.find(scene):
    print(found.object, *map(round, found.box))
