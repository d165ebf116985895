pkg_check_modules(PANGO REQUIRED IMPORTED_TARGET GLOBAL pangocairo)
fovea_module(cairo PkgConfig::PANGO)
