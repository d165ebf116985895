fovea_part(doctor)
