# `fovea serve` is a module, so that other verbs do not wait for libmicrohttpd and GnuTLS to load.
option(FOVEA_WEB "Build `fovea serve`, with libmicrohttpd" ON)
if(NOT FOVEA_WEB)
  set(FOVEA_PARTS_OFF ${FOVEA_PARTS_OFF} web PARENT_SCOPE)
  return()
endif()
pkg_check_modules(WEB REQUIRED IMPORTED_TARGET libmicrohttpd gnutls libqrencode jansson)

# What reads a stranger's bytes is in plain functions, which tests link alone.
file(GLOB plain CONFIGURE_DEPENDS plain/*.c)
add_library(web_plain STATIC ${plain})
target_include_directories(web_plain PUBLIC . ${PROJECT_SOURCE_DIR}/include)

file(GLOB sources CONFIGURE_DEPENDS *.c api/*.c)
add_library(web_server OBJECT ${sources})
target_link_libraries(web_server PUBLIC web_plain PkgConfig::WEB Threads::Threads m)
add_library(fovea-web MODULE)
target_link_libraries(fovea-web PRIVATE web_server fovea)
target_link_options(fovea-web PRIVATE ${FOVEA_NO_UNDEFINED})
add_dependencies(fovea_command fovea-web)
set_property(GLOBAL APPEND PROPERTY FOVEA_MODULES fovea-web)

# The page's files, and the table of them that page.h declares.
set(type.css "text/css; charset=utf-8")
set(type.html "text/html; charset=utf-8")
set(type.js "text/javascript; charset=utf-8")
set(type.json "application/json")
set(type.svg "image/svg+xml")
file(GLOB_RECURSE page CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/page
     page/*.css page/*.html page/*.js page/*.json page/*.svg)
foreach(name IN LISTS page)
  string(MAKE_C_IDENTIFIER web_${name} symbol)
  get_filename_component(ending ${name} LAST_EXT)
  fovea_embed(web_server ${symbol} ${CMAKE_CURRENT_SOURCE_DIR}/page/${name})
  string(APPEND declarations "extern const char ${symbol}[];\n")
  string(APPEND rows "{\"/${name}\", \"${type${ending}}\", ${symbol}},\n")
endforeach()
file(CONFIGURE OUTPUT page.c
     CONTENT "#include \"page.h\"\n${declarations}const web_file web_page[] = {\n${rows}{0}};\n")
target_sources(web_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page.c)
