fovea_part(navigation)
