if(FOVEA_DINOV2)
  pkg_check_modules(CURL REQUIRED IMPORTED_TARGET GLOBAL libcurl)
  fovea_module(download PkgConfig::CURL)
endif()
