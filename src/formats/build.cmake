pkg_check_modules(YAML REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)
target_link_libraries(irradia_library PRIVATE PkgConfig::YAML)

# For glTF. The C library's base64 decoder is in libresolv.
pkg_check_modules(GLTF REQUIRED IMPORTED_TARGET GLOBAL jansson draco)
find_library(MESHOPTIMIZER_LIBRARY meshoptimizer REQUIRED)
target_link_libraries(irradia_library PRIVATE PkgConfig::GLTF ${MESHOPTIMIZER_LIBRARY} resolv)

# For 3MF and Mitsuba.
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET GLOBAL expat)
target_link_libraries(irradia_library PRIVATE PkgConfig::EXPAT)

include(${CMAKE_CURRENT_LIST_DIR}/3mf/build.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/assimp/build.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/importer/build.cmake)
