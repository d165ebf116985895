fovea_part(segment)
