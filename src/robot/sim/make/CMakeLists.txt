if(FOVEA_SIMULATOR)
  fovea_part(worlds)
endif()
