fovea_part(ros2_base)
