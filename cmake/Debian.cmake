# `cpack` makes a .deb for the release that it runs on. dpkg-shlibdeps reads the dependencies from
# the command, the library and every module.
set(CPACK_GENERATOR DEB)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Fovea learns objects from photos or video, names them, finds them in clutter,
and sends a robot to look for them. It needs no GPU and no training.

This package has the command, the C library and its headers.")
# The field is required. `./run deb` passes on $DEBFULLNAME and $DEBEMAIL.
set(CPACK_PACKAGE_CONTACT Fovea)

set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/triggers)
# For the model's download, and for labels in drawings.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, fonts-dejavu-core")
# From Debian 13 on, the HEIC decoder is a package of its own.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libheif-plugin-libde265 | libheif1 (<< 1.16)")
include(CPack)
