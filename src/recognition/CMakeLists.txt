fovea_part(recognition)
