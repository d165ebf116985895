pkg_check_modules(KISSFFT REQUIRED IMPORTED_TARGET GLOBAL kissfft-float)
fovea_part(attention PkgConfig::KISSFFT)
