pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET GLOBAL zlib)
fovea_part(maps PkgConfig::ZLIB)
