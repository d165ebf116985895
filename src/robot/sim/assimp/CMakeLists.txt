if(FOVEA_SIMULATOR)
  pkg_check_modules(ASSIMP REQUIRED IMPORTED_TARGET assimp)
  fovea_module(assimp PkgConfig::ASSIMP)
endif()
