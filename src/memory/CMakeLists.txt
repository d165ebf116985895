pkg_check_modules(STORAGE REQUIRED IMPORTED_TARGET GLOBAL sqlite3 libxxhash)
fovea_part(memory PkgConfig::STORAGE)
