# test_fuzz_inputs replays the kept inputs with any compiler. scripts/fuzz builds the fuzzer.
option(IRRADIA_FUZZ "Link tests/fuzz with libFuzzer, which needs Clang" OFF)
irradia_link_subdivision_here()

add_library(fuzz_targets OBJECT targets.c)
target_include_directories(fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR}/src ..)
target_compile_definitions(fuzz_targets PUBLIC FUZZ_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(fuzz_targets PUBLIC irradia_commands PkgConfig::ZIP)

irradia_add_test(test_fuzz_inputs replay.c)
target_link_libraries(test_fuzz_inputs PRIVATE fuzz_targets)

# Always compiled, so that it cannot fall behind.
add_library(fuzz_entry OBJECT libfuzzer.c)
target_link_libraries(fuzz_entry PRIVATE fuzz_targets)

if(IRRADIA_FUZZ)
  # Coverage leaves out the kernel, which is a target of its own.
  foreach(target irradia_library irradia_commands)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/base/arena.c TARGET_DIRECTORY irradia_library
    APPEND PROPERTY COMPILE_DEFINITIONS ARENA_SHARES_NO_BLOCKS)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_entry fuzz_targets)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
