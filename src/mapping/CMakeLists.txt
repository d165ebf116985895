find_path(CXSPARSE_INCLUDE cs.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(CXSPARSE_LIBRARY cxsparse REQUIRED)
fovea_part(mapping ${CXSPARSE_LIBRARY})
target_include_directories(part_mapping SYSTEM PRIVATE ${CXSPARSE_INCLUDE})
