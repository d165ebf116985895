if(NOT FOVEA_DINOV2)
  fovea_part(model_absent)
endif()
