# Blender's extension: this folder's Python, and a wheel with the package and the library.
set(extension ${PROJECT_BINARY_DIR}/irradia-blender.zip)
set(wheel_tag py3-none-linux_${CMAKE_SYSTEM_PROCESSOR})
set(wheel_name irradia-${PROJECT_VERSION}-${wheel_tag}.whl)
string(REPLACE x86_64 x64 blender_platform linux-${CMAKE_SYSTEM_PROCESSOR})
string(REPLACE aarch64 arm64 blender_platform ${blender_platform})
configure_file(blender_manifest.toml.in blender_manifest.toml @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.py ${PROJECT_SOURCE_DIR}/python/*.py)
add_custom_command(OUTPUT ${extension} VERBATIM
  DEPENDS irradia_shared pack.cmake ${sources} ${CMAKE_CURRENT_BINARY_DIR}/blender_manifest.toml
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DLIBRARY=$<TARGET_FILE:irradia_shared>
    -DVERSION=${PROJECT_VERSION} -DTAG=${wheel_tag} -DOUTPUT=${extension}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/pack.cmake)
add_custom_target(blender_extension ALL DEPENDS ${extension})
