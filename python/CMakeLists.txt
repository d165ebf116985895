# The Python package. In a build folder it is python/fovea, and links to these sources.
set(package ${CMAKE_CURRENT_BINARY_DIR}/fovea)
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS fovea/*.py fovea/*.pyi fovea/py.typed)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()

if(NOT FOVEA_SIMULATOR)
  list(FILTER sources EXCLUDE REGEX "/_simulator\\.py$")
endif()
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/fovea/*.h)
add_custom_command(
  OUTPUT native.c
  COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/bind.py --compiler ${CMAKE_C_COMPILER}
          --include ${PROJECT_SOURCE_DIR}/include --output native.c ${sources}
  DEPENDS bind.py callbacks.h ${headers} ${sources}
  VERBATIM)

# cffi keeps to Python's stable ABI, so one wheel serves every later version.
Python_add_library(fovea_python MODULE ${CMAKE_CURRENT_BINARY_DIR}/native.c)
target_link_libraries(fovea_python PRIVATE fovea)
target_compile_options(fovea_python PRIVATE -w -O1)
add_dependencies(fovea_python fovea_command)
set_target_properties(fovea_python PROPERTIES OUTPUT_NAME _native SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY ${package} EXPORT_COMPILE_COMMANDS OFF)
