if(FOVEA_DINOV2)
  pkg_check_modules(CHECKSUMS REQUIRED IMPORTED_TARGET GLOBAL nettle libxxhash)
  fovea_part(model PkgConfig::CHECKSUMS)
endif()
