"""Searches with a robot class of our own: a base, a laser and one fixed camera.

python robot.py WORLD.yaml TREE      # as `fovea sim new --rig fixed` writes them

The simulator stands in for the hardware. Put calls to your drivers in its place.
"""

import sys

import fovea


class Rover(fovea.Robot):
    body = fovea.Body(
        radius=0.22,
        height=1.1,
        max_speed=fovea.Velocity(forward=0.3, turn=1),
        max_acceleration=fovea.Velocity(forward=0.8, turn=3),
    )
    lockstep = True  # Leave this out for a real robot, whose clock does not wait.

    def __init__(self, hardware: fovea.Simulator) -> None:
        self.hardware = hardware

    def sense(self) -> fovea.State:
        read = self.hardware.sense()
        return fovea.State(read.scan, read.odometry, read.velocity, bumper=read.bumper)

    def drive(self, velocity: fovea.Velocity) -> None:
        self.hardware.drive(velocity)

    def capture(self, camera: fovea.Camera, shrink: int) -> fovea.Shot:
        frame = self.hardware.capture()
        return fovea.Shot(frame.picture, frame.focal, frame.mount, frame.time, frame.odometry)


world, tree = sys.argv[1:]
memory = fovea.Memory("example.fovea")
names = [lesson.object for lesson in memory.learn_tree(tree)]
result = memory.search(names, Rover(fovea.Simulator(world)), output="run")
for name, sighting in result.found.items():
    print(name, *(f"{metres:.2f}" for metres in sighting.position))
