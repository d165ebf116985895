fovea_part(embedding)
