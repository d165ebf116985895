fovea_part(appearance)
