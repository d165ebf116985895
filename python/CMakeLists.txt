# The Python package. In a build folder it is python/fovea, and links to these sources.
set(package ${CMAKE_CURRENT_BINARY_DIR}/fovea)
file(MAKE_DIRECTORY ${package}/bin ${package}/lib)
file(GLOB sources CONFIGURE_DEPENDS fovea/*.py fovea/*.pyi fovea/py.typed)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/fovea_launcher.py
     ${CMAKE_CURRENT_BINARY_DIR}/fovea_launcher.py SYMBOLIC)
file(CREATE_LINK ../../../fovea ${package}/bin/fovea SYMBOLIC)
file(CREATE_LINK ../../../libfovea.so.0 ${package}/lib/libfovea.so.0 SYMBOLIC)

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/fovea/*.h)
add_custom_command(
  OUTPUT native.c
  COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/bind.py --compiler ${CMAKE_C_COMPILER}
          --nm ${CMAKE_NM} --library $<TARGET_FILE:fovea> --include ${PROJECT_SOURCE_DIR}/include
          --output native.c ${sources}
  DEPENDS fovea bind.py callbacks.h ${headers} ${sources}
  VERBATIM)

# cffi keeps to Python's stable ABI, so one wheel serves every later version.
Python_add_library(fovea_python MODULE ${CMAKE_CURRENT_BINARY_DIR}/native.c)
target_link_libraries(fovea_python PRIVATE fovea)
target_compile_options(fovea_python PRIVATE -w -O1)
add_dependencies(fovea_python fovea_command)
set_target_properties(fovea_python PROPERTIES OUTPUT_NAME _native SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY ${package} EXPORT_COMPILE_COMMANDS OFF)

# pyproject.toml has the command and the libraries installed in the package's bin/ and lib/.
if(SKBUILD)
  set_target_properties(fovea PROPERTIES VERSION 0) # A wheel would hold a copy for each link.
  set_target_properties(fovea_python PROPERTIES INSTALL_RPATH $ORIGIN/lib)
  install(TARGETS fovea_python DESTINATION fovea COMPONENT runtime)
  install(FILES fovea_launcher.py DESTINATION . COMPONENT runtime)
endif()
