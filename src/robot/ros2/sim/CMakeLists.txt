if(FOVEA_SIMULATOR)
  fovea_part(ros2_sim)
endif()
