fovea_part(gaze)
