pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET GLOBAL libpng libjpeg libwebp stb OpenEXR)
find_path(QOI_INCLUDE_DIR qoi.h REQUIRED)
target_include_directories(irradia_library SYSTEM PRIVATE ${QOI_INCLUDE_DIR})
target_link_libraries(irradia_library PRIVATE PkgConfig::CODECS ${CMAKE_DL_LIBS})

irradia_load_on_use(tiff libtiff-4>=4.5)
irradia_load_on_use(avif libavif>=0.11)
irradia_load_on_use(zstd libzstd)
