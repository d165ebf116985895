pkg_check_modules(VIPS REQUIRED IMPORTED_TARGET GLOBAL vips>=8.12)
fovea_module(vips PkgConfig::VIPS)
