fovea_part(pursuit)
