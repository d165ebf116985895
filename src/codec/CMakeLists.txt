pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET GLOBAL libexif libjpeg libpng)
    fovea_part(codec PkgConfig::CODECS)
