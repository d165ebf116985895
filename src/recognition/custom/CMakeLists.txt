fovea_part(custom)
