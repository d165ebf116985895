fovea_part(mapping)
