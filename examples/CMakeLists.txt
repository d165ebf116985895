# A project of its own, which uses an installed Fovea.
#
#     cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
#     cmake --build build-examples
cmake_minimum_required(VERSION 3.22)
project(fovea_examples LANGUAGES C)

find_package(fovea 0.1 REQUIRED)

add_executable(find find.c)
target_link_libraries(find PRIVATE fovea::fovea)

add_executable(job job.c)
target_link_libraries(job PRIVATE fovea::static)

add_library(rings MODULE descriptor.c)
target_link_libraries(rings PRIVATE fovea::fovea m)
