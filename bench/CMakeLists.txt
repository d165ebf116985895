# What kernels.py loads. It links the static library, to reach kernels that are not public.
add_library(bench-kernels MODULE kernels.c pixels.c)
target_link_libraries(bench-kernels PRIVATE fovea_static)

if(FOVEA_SIMULATOR)
  foreach(name robot pilot gaze)
    add_executable(bench-${name} ${name}.c trials.c)
    target_link_libraries(bench-${name} PRIVATE fovea_static)
    add_dependencies(bench-${name} fovea-embree fovea-assimp)
  endforeach()
  target_include_directories(bench-gaze PRIVATE ../tests)
endif()

if(FOVEA_ROS2 AND FOVEA_TESTS)
  add_executable(bench-ros2 ros2.c)
  target_link_libraries(bench-ros2 PRIVATE test_support)
  add_dependencies(bench-ros2 fovea-cyclone)
endif()

# What calibrate/ loads.
add_library(bench-evidence MODULE calibrate/evidence.c)
target_link_libraries(bench-evidence PRIVATE fovea_static)

add_executable(bench-index index.c ../tests/support/wares.c)
target_include_directories(bench-index PRIVATE ../tests)
target_link_libraries(bench-index PRIVATE fovea_static)

# The C API's side in shells.py and interfaces.py. It links the shared library, as the others do.
foreach(name find call)
  add_executable(bench-${name} ${name}.c)
  target_link_libraries(bench-${name} PRIVATE fovea fovea_internal)
endforeach()
