option(FOVEA_VIDEO "Read and write video, with FFmpeg" ON)

if(FOVEA_VIDEO)
  pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET libavformat libavcodec libswscale libavutil
                    gnutls)
  fovea_module(video PkgConfig::FFMPEG)
else()
  set(FOVEA_PARTS_OFF ${FOVEA_PARTS_OFF} video PARENT_SCOPE)
endif()
