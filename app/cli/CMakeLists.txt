file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(fovea_command ${sources})
target_link_libraries(fovea_command PRIVATE fovea)
set_target_properties(fovea_command PROPERTIES OUTPUT_NAME fovea)
