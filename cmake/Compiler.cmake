# Language standards, warnings, and the floating-point rules that keep pictures reproducible.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  -ffp-contract=off -fno-math-errno
  -Wall -Wextra -Wshadow -Wvla -Wformat=2 -Wno-missing-field-initializers
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")

if(IRRADIA_WERROR)
  add_compile_options(-Werror)
endif()
if(IRRADIA_SANITIZE)
  add_compile_options(-fsanitize=${IRRADIA_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${IRRADIA_SANITIZE})
  # The tests start thousands of processes, and each would relocate a record for every check.
  if(IRRADIA_SANITIZE MATCHES address AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    string(APPEND CMAKE_EXE_LINKER_FLAGS " -no-pie -static-libasan -static-libubsan")
  endif()
endif()
