pkg_check_modules(BAGS REQUIRED IMPORTED_TARGET GLOBAL liblz4 libzstd sqlite3 zlib)
fovea_part(bag PkgConfig::BAGS)
