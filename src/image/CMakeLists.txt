fovea_part(image)
