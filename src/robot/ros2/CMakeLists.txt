fovea_part(ros2)
