# The library's code, compiled once. Programs and tests link this archive, in which every symbol can
# be reached; cmake/Libraries.cmake makes the public libraries from it.
add_library(irradia_library STATIC)
target_include_directories(irradia_library PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)

include(${PROJECT_SOURCE_DIR}/cmake/LoadOnUse.cmake)

# Each folder lists what it links with; data flows down this list.
foreach(folder api formats render device compile scene kernel world bvh voxels image base)
  if(NOT folder STREQUAL "kernel")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/(device/kernels|dicing/opensubdiv)/[^/]*$|/openvdb/main.cpp$")
    target_sources(irradia_library PRIVATE ${sources})
  endif()
  include(${folder}/build.cmake OPTIONAL)
endforeach()

file(GLOB_RECURSE all_sources CONFIGURE_DEPENDS *.c *.cpp *.h)
set(tools "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION} ${CMAKE_BUILD_TYPE} ${CMAKE_C_FLAGS}")
add_custom_command(OUTPUT build_id.c DEPENDS ${all_sources} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DSOURCES=${CMAKE_CURRENT_SOURCE_DIR} "-DTOOLS=${tools}"
          -DOUTPUT=build_id.c -P ${PROJECT_SOURCE_DIR}/cmake/BuildId.cmake)
target_sources(irradia_library PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/build_id.c)

include(${PROJECT_SOURCE_DIR}/cmake/Libraries.cmake)
