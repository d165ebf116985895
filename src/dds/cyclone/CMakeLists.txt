if(FOVEA_ROS2)
  pkg_check_modules(CYCLONE REQUIRED IMPORTED_TARGET CycloneDDS>=0.10)
  fovea_module(cyclone PkgConfig::CYCLONE)
endif()
