fovea_part(base ${CMAKE_DL_LIBS})
