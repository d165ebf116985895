fovea_part(nodes PkgConfig::JANSSON)
