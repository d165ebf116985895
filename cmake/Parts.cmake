# How a folder of src/ becomes part of libfovea.

# Instruction sets that each *_kernels.c is compiled for; src/base/cpu.h picks one at run time.
set(FOVEA_ISAS baseline)
set(FOVEA_LINTED_ISA baseline) # The one variant that clang-tidy and editors are told of.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND FOVEA_ISAS sse42 avx2 avx512)
  set(FOVEA_LINTED_ISA avx2)
  set(FOVEA_FLAGS_sse42 -msse4.2 -mpopcnt)
  set(FOVEA_FLAGS_avx2 -mavx2 -mfma -mbmi2 -mpopcnt)
  set(FOVEA_FLAGS_avx512 ${FOVEA_FLAGS_avx2} -DFV_VECTOR_BYTES=64)
  if(FOVEA_EMULATE_AVX512)
    add_compile_definitions(FV_EMULATE_AVX512)
    list(APPEND FOVEA_FLAGS_avx512 -Wno-psabi)
  else()
    list(APPEND FOVEA_FLAGS_avx512 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vnni)
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND FOVEA_ISAS dotprod)
  # GCC's early scheduling pushes running sums out of the registers. On x86 it is off anyway.
  set(FOVEA_FLAGS_baseline $<$<C_COMPILER_ID:GNU>:-fno-schedule-insns>)
  set(FOVEA_FLAGS_dotprod ${FOVEA_FLAGS_baseline} -march=armv8.2-a+dotprod)
endif()

add_library(fovea_internal INTERFACE)
target_include_directories(fovea_internal INTERFACE ${PROJECT_SOURCE_DIR}/include
                                                    ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(fovea_internal INTERFACE FV_VERSION="${PROJECT_VERSION}")
target_link_libraries(fovea_internal INTERFACE Threads::Threads m)

function(fovea_add_objects target sources libraries)
  add_library(${target} OBJECT ${sources})
  target_link_libraries(${target} PRIVATE fovea_internal ${libraries})
  set_property(GLOBAL APPEND PROPERTY FOVEA_OBJECTS $<TARGET_OBJECTS:${target}>)
endfunction()

function(fovea_add_kernels name kernels)
  foreach(isa IN LISTS FOVEA_ISAS)
    fovea_add_objects(part_${name}_${isa} "${kernels}" "")
    target_compile_definitions(part_${name}_${isa} PRIVATE FV_ISA_NAME=${isa})
    target_compile_options(part_${name}_${isa} PRIVATE ${FOVEA_FLAGS_${isa}} -ffp-contract=fast)
    if(NOT isa STREQUAL FOVEA_LINTED_ISA)
      set_target_properties(part_${name}_${isa} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endif()
  endforeach()
endfunction()

# fovea_part(NAME [LIBRARY...]) adds the C files of the calling folder to libfovea.
function(fovea_part name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  file(GLOB kernels CONFIGURE_DEPENDS *_kernels.c)
  list(FILTER sources EXCLUDE REGEX "_kernels\\.c$")
  fovea_add_objects(part_${name} "${sources}" "${ARGN}")
  set_property(GLOBAL APPEND PROPERTY FOVEA_LIBRARIES ${ARGN})
  if(kernels)
    fovea_add_kernels(${name} "${kernels}")
  endif()
endfunction()

# fovea_module(NAME [LIBRARY...]) builds the calling folder as libfovea-NAME.so, which
# src/base/module.h loads on first use. For libraries that are slow to link at every start.
function(fovea_module name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(fovea-${name} MODULE ${sources})
  target_link_libraries(fovea-${name} PRIVATE fovea_internal fovea_static ${ARGN})
  target_link_options(fovea-${name} PRIVATE LINKER:--exclude-libs,ALL ${FOVEA_NO_UNDEFINED})
  set_property(GLOBAL APPEND PROPERTY FOVEA_MODULES fovea-${name})
endfunction()

# fovea_embed(TARGET SYMBOL FILE) compiles a text file into TARGET, as `const char SYMBOL[]`.
function(fovea_embed target symbol file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" text "${digits}")
  file(CONFIGURE OUTPUT ${symbol}.c CONTENT "const char ${symbol}[] = \"${text}\";\n")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
endfunction()

# The shared library exports the public API alone. Tests and modules link the static one.
function(fovea_link_library)
  get_property(objects GLOBAL PROPERTY FOVEA_OBJECTS)
  get_property(libraries GLOBAL PROPERTY FOVEA_LIBRARIES)
  get_property(modules GLOBAL PROPERTY FOVEA_MODULES)

  add_library(fovea SHARED ${objects})
  target_include_directories(fovea PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(fovea PRIVATE fovea_internal ${libraries})
  target_link_options(fovea PRIVATE LINKER:--as-needed)
  set_target_properties(fovea PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
  if(modules)
    add_dependencies(fovea ${modules})
  endif()

  add_library(fovea_static STATIC ${objects})
  target_link_libraries(fovea_static PUBLIC fovea_internal ${libraries})
  set_target_properties(fovea_static PROPERTIES OUTPUT_NAME fovea)
endfunction()
