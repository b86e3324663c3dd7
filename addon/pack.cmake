# Packs the extension, in the folder that has its manifest. A wheel is only a zip with a list of its
# files, so this needs no Python.
set(work ${CMAKE_CURRENT_BINARY_DIR})
set(info irradia-${VERSION}.dist-info)
file(REMOVE_RECURSE ${work}/wheel ${work}/extension)

function(zip folder output)
  file(GLOB_RECURSE files RELATIVE ${folder} ${folder}/*)
  execute_process(COMMAND ${CMAKE_COMMAND} -E tar cf ${output} --format=zip ${files}
    WORKING_DIRECTORY ${folder} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(COPY ${SOURCE}/python/ DESTINATION ${work}/wheel FILES_MATCHING PATTERN *.py)
configure_file(${LIBRARY} ${work}/wheel/irradia/lib/libirradia.so.1 COPYONLY)
file(WRITE ${work}/wheel/${info}/METADATA
  "Metadata-Version: 2.1\nName: irradia\nVersion: ${VERSION}\n")
file(WRITE ${work}/wheel/${info}/WHEEL "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: ${TAG}\n")
file(GLOB_RECURSE files RELATIVE ${work}/wheel ${work}/wheel/*)
list(JOIN files ",,\n" record)
file(WRITE ${work}/wheel/${info}/RECORD "${record},,\n${info}/RECORD,,\n")

file(GLOB own ${SOURCE}/addon/*.py)
file(COPY ${own} ${SOURCE}/LICENSE ${work}/blender_manifest.toml DESTINATION ${work}/extension)
file(MAKE_DIRECTORY ${work}/extension/wheels)
zip(${work}/wheel ${work}/extension/wheels/irradia-${VERSION}-${TAG}.whl)
zip(${work}/extension ${OUTPUT})
