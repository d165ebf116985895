fovea_part(feed)
