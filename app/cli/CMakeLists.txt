file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(fovea_command ${sources})
target_link_libraries(fovea_command PRIVATE fovea PkgConfig::JANSSON ${CMAKE_DL_LIBS})
set_target_properties(fovea_command PROPERTIES OUTPUT_NAME fovea)
