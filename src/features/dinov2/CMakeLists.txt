option(FOVEA_DINOV2 "Build the learned features" ON)
if(FOVEA_DINOV2)
  pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
  target_compile_definitions(fovea_internal INTERFACE FV_HAVE_DINOV2)
  fovea_part(dinov2 PkgConfig::JANSSON)
  # On ARM, GCC's early scheduling pushes the tile's sums out of the registers.
  set_source_files_properties(attention_kernels.c product_kernels.c PROPERTIES COMPILE_OPTIONS
                              $<$<C_COMPILER_ID:GNU>:-fno-schedule-insns>)
else()
  set(FOVEA_PARTS_OFF ${FOVEA_PARTS_OFF} dinov2 PARENT_SCOPE)
endif()
