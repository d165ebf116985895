pkg_check_modules(STORAGE REQUIRED IMPORTED_TARGET GLOBAL sqlite3 libutf8proc libxxhash)
fovea_part(memory PkgConfig::STORAGE)
