fovea_part(paper)
