fovea_part(video)
