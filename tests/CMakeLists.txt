# Each tests/<folder>/test_<name>.c is one cmocka program, run by ctest as <folder>/<name>.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# The command as tests start it. A program under an emulator cannot start another without it.
set(command ${PROJECT_BINARY_DIR}/fovea)
set(timeout 600)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  set(timeout 3600)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
  file(GENERATE OUTPUT ${command}-emulated CONTENT "#!/bin/sh\nexec '${emulator}' '${command}' \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  set(command ${command}-emulated)
endif()

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC fovea_static PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC FV_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               FV_BUILD_DIR="${PROJECT_BINARY_DIR}"
                                               FV_COMMAND="${command}")

file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source IN LISTS tests)
  string(REGEX REPLACE "^(.*)/test_(.*)\\.c$" "\\1/\\2" name ${source})
  string(REPLACE "/" "_" program test_${name})
  get_filename_component(folder ${source} DIRECTORY)
  if(folder IN_LIST FOVEA_PARTS_OFF)
    continue()
  endif()
  add_executable(${program} ${source})
  target_link_libraries(${program} PRIVATE test_support)
  if(folder MATCHES "^(cli|reliability|io|jobs|ros2)$")
    add_dependencies(${program} fovea_command) # And with it, the modules.
  endif()
  if(folder MATCHES "^(recognition|segment)$")
    add_dependencies(${program} fovea-cairo) # It draws their pictures.
  endif()
  if(name MATCHES "allocations$") # See reliability/failing_heap.h.
    target_link_options(${program} PRIVATE LINKER:--wrap=posix_memalign,--wrap=free
                                           LINKER:--wrap=pthread_create,--wrap=pthread_join)
  endif()
  if(folder STREQUAL "web")
    target_link_libraries(${program} PRIVATE web_plain)
  endif()
  add_test(NAME ${name} COMMAND ${program})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${timeout} ENVIRONMENT
    LSAN_OPTIONS=print_suppressions=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.supp)
endforeach()

# A node whose DDS and serialiser are not ours. Without Fast DDS 2 its test says that it is skipped.
find_library(FAST_DDS_2 fastrtps)
if(FOVEA_ROS2 AND FAST_DDS_2)
  enable_language(CXX)
  add_executable(test_fast_peer ros2/fast_peer.cpp)
  set_target_properties(test_fast_peer PROPERTIES COMPILE_OPTIONS "-O0;-Wall" LINK_OPTIONS "")
  target_link_libraries(test_fast_peer PRIVATE ${FAST_DDS_2} fastcdr)
  add_dependencies(test_ros2_fast_dds test_fast_peer)
endif()


add_subdirectory(fuzz)

add_executable(test_transcode rosmsg/transcode.c)
target_link_libraries(test_transcode PRIVATE fovea_static)

# Each tests/<folder>/test_<name>.py is one pytest run, named <folder>/<name>.py.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
foreach(script IN LISTS scripts)
  string(REPLACE "/test_" "/" name ${script})
  get_filename_component(folder ${script} DIRECTORY)
  if(NOT FOVEA_PYTHON OR folder IN_LIST FOVEA_PARTS_OFF)
    continue()
  endif()
  add_test(NAME ${name} COMMAND Python::Interpreter -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES TIMEOUT ${timeout} ENVIRONMENT
    "FOVEA_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endforeach()

# Each public header must compile alone.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
     ${PROJECT_SOURCE_DIR}/include/fovea/*.h)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT ${header}.c CONTENT "#include <${header}>\n")
  list(APPEND header_checks ${CMAKE_CURRENT_BINARY_DIR}/${header}.c)
endforeach()
add_library(header_checks OBJECT ${header_checks})
target_include_directories(header_checks PRIVATE ${PROJECT_SOURCE_DIR}/include)
