pkg_check_modules(LCMS REQUIRED IMPORTED_TARGET GLOBAL lcms2)
fovea_part(io PkgConfig::LCMS)
