# A script that writes OUTPUT, which defines build_id: a digest of the files under SOURCES, and of
# TOOLS. A checkpoint stores it, to tell whether a resume is sure to give the same bits.
file(GLOB_RECURSE files ${SOURCES}/*.c ${SOURCES}/*.cpp ${SOURCES}/*.h)
set(digests "${TOOLS}")
foreach(file ${files})
  file(SHA1 ${file} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA1 digest "${digests}")
string(SUBSTRING ${digest} 0 24 digest)
file(WRITE ${OUTPUT} "const char build_id[] = \"${digest}\";\n")
