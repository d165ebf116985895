# What `cmake --install` lays down. The component `runtime` is the command, the shared library and
# its modules; `development` is for compiling against them; `manual` is help for people and shells.
# Every path is relative to the prefix, so an installed tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
get_property(modules GLOBAL PROPERTY FOVEA_MODULES)
# One path serves before and after installing. Else CMake reserves room for the second with empty
# entries, which make the loader take libraries from whatever folder the command is run in.
set_target_properties(fovea_command fovea ${modules} PROPERTIES
  INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
set_property(TARGET fovea_command APPEND PROPERTY INSTALL_RPATH $ORIGIN/${bin_to_lib})
install(TARGETS fovea_command fovea fovea_static ${modules}
        RUNTIME COMPONENT runtime
        LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT runtime
                NAMELINK_COMPONENT development
        ARCHIVE COMPONENT development)
install(DIRECTORY include/fovea TYPE INCLUDE COMPONENT development)

# The linker's flags for the libraries that libfovea.a needs, from targets, paths and names.
function(fovea_link_flags result)
  set(flags)
  foreach(library IN LISTS ARGN)
    if(TARGET ${library})
      get_property(file TARGET ${library} PROPERTY LOCATION)
      get_property(needs TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES)
      fovea_link_flags(inner ${file} ${needs})
      list(APPEND flags ${inner})
    elseif(library MATCHES "^(.*)/lib([^/]+)\\.(so[.0-9]*|a)$")
      if(NOT CMAKE_MATCH_1 IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
        list(APPEND flags -L${CMAKE_MATCH_1})
      endif()
      list(APPEND flags -l${CMAKE_MATCH_2})
    elseif(library MATCHES "^[A-Za-z]")
      list(APPEND flags -l${library})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES flags)
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

get_property(libraries GLOBAL PROPERTY FOVEA_LIBRARIES)
fovea_link_flags(FOVEA_STATIC_FLAGS ${libraries} m pthread)
list(JOIN FOVEA_STATIC_FLAGS " " FOVEA_STATIC_FLAGS_TEXT)
file(RELATIVE_PATH FOVEA_LIB_TO_INCLUDE ${CMAKE_INSTALL_FULL_LIBDIR}
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})

set(package ${PROJECT_BINARY_DIR}/package)
configure_file(cmake/fovea.pc.in ${package}/fovea.pc @ONLY)
configure_file(cmake/fovea-config.cmake.in ${package}/fovea-config.cmake @ONLY)
write_basic_package_version_file(${package}/fovea-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${package}/fovea.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT development)
install(FILES ${package}/fovea-config.cmake ${package}/fovea-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/fovea COMPONENT development)

# The man page is printed by the command, which a cross build cannot run.
if(NOT CMAKE_CROSSCOMPILING)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:fovea_command>\" __manual
                  OUTPUT_FILE \"${package}/fovea.1\" COMMAND_ERROR_IS_FATAL ANY)" COMPONENT manual)
  install(FILES ${package}/fovea.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT manual)
endif()
function(fovea_install_completion shell folder name)
  install(FILES app/cli/completion/fovea.${shell} RENAME ${name}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder} COMPONENT manual)
endfunction()
fovea_install_completion(bash bash-completion/completions fovea)
fovea_install_completion(zsh zsh/vendor-completions _fovea)
fovea_install_completion(fish fish/vendor_completions.d fovea.fish)
install(DIRECTORY docs examples TYPE DOC COMPONENT manual)
install(FILES README.md CHANGELOG.md TYPE DOC COMPONENT manual)
install(FILES LICENSE TYPE DOC RENAME copyright COMPONENT manual)
