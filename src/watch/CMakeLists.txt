fovea_part(watch)
