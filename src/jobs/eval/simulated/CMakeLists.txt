if(FOVEA_SIMULATOR)
  fovea_part(simulated_eval PkgConfig::JANSSON)
endif()
