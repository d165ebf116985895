fovea_part(find)
