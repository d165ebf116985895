pkg_check_modules(YAML REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)
fovea_part(yaml PkgConfig::YAML)
