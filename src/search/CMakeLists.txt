fovea_part(search)
