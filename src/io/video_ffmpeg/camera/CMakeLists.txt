if(FOVEA_VIDEO)
  pkg_check_modules(AVDEVICE REQUIRED IMPORTED_TARGET libavdevice)
  fovea_module(camera PkgConfig::AVDEVICE)
endif()
