irradia_load_on_use(blosc blosc)

# OpenVDB is optional. Only the program of openvdb/main.cpp is linked to it: see openvdb/openvdb.h.
option(IRRADIA_OPENVDB "Read .vdb files through OpenVDB, if it is installed" ON)
if(IRRADIA_OPENVDB)
  find_path(OPENVDB_INCLUDE_DIR openvdb/openvdb.h)
  find_path(BOOST_INCLUDE_DIR boost/any.hpp) # Debian's OpenVDB needs it, and does not say so.
  find_library(OPENVDB_LIBRARY openvdb)
  find_library(TBB_LIBRARY tbb)
endif()
if(NOT (IRRADIA_OPENVDB AND OPENVDB_INCLUDE_DIR AND BOOST_INCLUDE_DIR AND OPENVDB_LIBRARY AND TBB_LIBRARY))
  return()
endif()

pkg_check_modules(IMATH REQUIRED Imath)
add_executable(irradia_openvdb voxels/openvdb/main.cpp)
target_include_directories(irradia_openvdb PRIVATE .)
target_include_directories(irradia_openvdb SYSTEM PRIVATE ${OPENVDB_INCLUDE_DIR} ${BOOST_INCLUDE_DIR})
target_link_libraries(irradia_openvdb PRIVATE ${OPENVDB_LIBRARY} ${TBB_LIBRARY} ${IMATH_LINK_LIBRARIES})
# A sanitizer could not run under the program's cap on memory.
target_compile_options(irradia_openvdb PRIVATE -O1 -g0 -fno-sanitize=all)
target_link_options(irradia_openvdb PRIVATE -s -fno-sanitize=all)
# The headers' static variables must be the library's own, so they may not be hidden.
set_target_properties(irradia_openvdb PROPERTIES CXX_VISIBILITY_PRESET default
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(REAL_PATH ${OPENVDB_LIBRARY} file)
string(REGEX REPLACE ".*\\.so\\.([0-9]+\\.[0-9]+).*" "libopenvdb\\1" package ${file})
set_property(GLOBAL PROPERTY IRRADIA_OPENVDB_PACKAGE ${package})
set(program ${CMAKE_CURRENT_BINARY_DIR}/irradia_openvdb)
set_source_files_properties(voxels/openvdb/openvdb.c PROPERTIES OBJECT_DEPENDS ${program}
  COMPILE_DEFINITIONS "OPENVDB_PROGRAM=\"${program}\";OPENVDB_PACKAGE=\"${package}\"")
add_dependencies(irradia_library irradia_openvdb)
