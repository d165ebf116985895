fovea_part(rosmsg)
