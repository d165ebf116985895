fovea_part(io)
