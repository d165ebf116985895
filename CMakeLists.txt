cmake_minimum_required(VERSION 3.22)
project(fovea VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Learns an object from one showing, and finds it again")

option(FOVEA_SIMULATOR "Build the simulator, which needs Embree and Assimp" ON)
option(FOVEA_PYTHON "Build the Python package, and run the tests that are written in Python" OFF)
option(FOVEA_TESTS "Build the tests" ON)
option(FOVEA_BENCH "Build the benchmarks" OFF)
option(FOVEA_WERROR "Treat compiler warnings as errors" OFF)
option(FOVEA_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(FOVEA_THREAD_SANITIZE "Build with ThreadSanitizer" OFF)
option(FOVEA_FUZZ "Build the fuzzers of tests/fuzz, which need clang" OFF)
option(FOVEA_EMULATE_AVX512 "Run the 64-byte kernels on AVX2, to test them on any CPU" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Compiler.cmake)
include(cmake/Parts.cmake)

# Each folder of src/ adds its own sources and libraries to libfovea.
file(GLOB_RECURSE parts CONFIGURE_DEPENDS src/CMakeLists.txt)
foreach(part IN LISTS parts)
  get_filename_component(folder ${part} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
fovea_link_library()

file(GLOB shells CONFIGURE_DEPENDS app/*/CMakeLists.txt)
foreach(shell IN LISTS shells)
  get_filename_component(folder ${shell} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

if(FOVEA_PYTHON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  add_subdirectory(python)
endif()
include(cmake/Install.cmake)
include(cmake/Debian.cmake)

if(FOVEA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(FOVEA_BENCH)
  add_subdirectory(bench)
endif()
