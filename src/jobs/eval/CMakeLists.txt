find_library(CSV_LIBRARY csv REQUIRED)
fovea_part(eval PkgConfig::JANSSON ${CSV_LIBRARY})
