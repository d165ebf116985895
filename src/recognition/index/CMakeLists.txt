fovea_part(index PkgConfig::STORAGE)
