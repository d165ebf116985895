pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
fovea_part(jobs PkgConfig::JANSSON)
