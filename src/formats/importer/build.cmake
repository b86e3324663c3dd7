# The importers' Python code goes into the library as a zip archive, so that it needs no installing,
# and always speaks the library's own protocol.
set(python_folder ${PROJECT_SOURCE_DIR}/python)
set(importers_zip ${CMAKE_CURRENT_BINARY_DIR}/importers.zip)
file(GLOB_RECURSE importers CONFIGURE_DEPENDS RELATIVE ${python_folder}
  ${python_folder}/_irradia_importers/*.py)
list(TRANSFORM importers PREPEND ${python_folder}/ OUTPUT_VARIABLE importer_paths)
add_custom_command(OUTPUT ${importers_zip} DEPENDS ${importer_paths} VERBATIM
  WORKING_DIRECTORY ${python_folder}
  COMMAND ${CMAKE_COMMAND} -E tar cf ${importers_zip} --format=zip --mtime=2020-01-01 ${importers})
set_source_files_properties(formats/importer/child.c PROPERTIES
  OBJECT_DEPENDS ${importers_zip} COMPILE_DEFINITIONS IMPORTERS_ZIP="${importers_zip}")

# The programs of a build also find the libraries that scripts/setup has installed.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/.venv ${PROJECT_BINARY_DIR}/irradia-python SYMBOLIC)
