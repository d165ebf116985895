# The vector kernels and their tests, and nothing else. This needs no library but cmocka, so it is a
# quick way to try another CPU or compiler.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
enable_testing()

# Callers in these files may refer to parts that are not built. The linker drops them.
add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS src/features/*_kernels.c src/image/*_kernels.c
     src/pursuit/*_kernels.c src/recognition/index/*_kernels.c src/rosmsg/*_kernels.c
     src/segment/*_kernels.c)
file(GLOB sources CONFIGURE_DEPENDS src/base/*.c src/features/*.c src/image/*.c src/segment/*.c
     src/features/dinov2/self_attention.c src/recognition/index/key.c
     tests/support/check.c tests/support/noise.c)
list(REMOVE_ITEM sources ${kernels})
fovea_add_kernels(all "${kernels}")
get_property(objects GLOBAL PROPERTY FOVEA_OBJECTS)
add_library(test_support STATIC ${sources} ${objects})
target_include_directories(test_support PUBLIC tests)
target_link_libraries(test_support PUBLIC fovea_internal PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC FV_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

foreach(name base/parallel dinov2/attention dinov2/kernels features/appearance_kernels
             features/nearest features/sift_kernels image/blur image/colour image/mask image/resize
             image/stereo image/warp pursuit/kernels recognition/index_kernels rosmsg/kernels
             segment/cut)
  string(REPLACE "/" "/test_" source ${name})
  string(REPLACE "/" "_" program test_${name})
  add_executable(${program} tests/${source}.c)
  target_link_libraries(${program} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${program})
endforeach()
