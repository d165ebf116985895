fovea_part(features)
