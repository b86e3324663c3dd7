# unit/ tests the library's parts. kernel/ tests lane code, once for each instruction set.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
irradia_link_subdivision_here()

function(irradia_add_test name source)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src .)
  target_link_libraries(${name} PRIVATE irradia_library PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  irradia_add_test(${name} ${source})
endforeach()
target_compile_definitions(test_image_damage PRIVATE KTX2_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/inputs/ktx2")
target_link_libraries(test_out_of_memory PRIVATE PkgConfig::ZIP)
target_compile_definitions(test_out_of_memory PRIVATE SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/fuzz/inputs")

file(GLOB kernel_tests CONFIGURE_DEPENDS kernel/test_*.c)
foreach(source ${kernel_tests})
  get_filename_component(name ${source} NAME_WE)
  string(REGEX REPLACE "^test_trace.*" TRAVERSAL part ${name})
  foreach(isa ${IRRADIA_RUNNABLE_ISAS})
    irradia_add_test(${name}_${isa} ${source})
    irradia_use_isa(${name}_${isa} ${isa} ${part})
  endforeach()
endforeach()

# A stand-in for NVIDIA's driver, which interprets the kernels' PTX. It is for tests/cli/test_gpu*.py.
file(GLOB stand_in_sources CONFIGURE_DEPENDS cuda/*.c)
add_library(cuda_stand_in SHARED ${stand_in_sources})
set_target_properties(cuda_stand_in PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in)
target_include_directories(cuda_stand_in PRIVATE ${PROJECT_SOURCE_DIR}/src .)
target_compile_options(cuda_stand_in PRIVATE -O2 -fno-sanitize=all) # It checks its own memory.
target_link_options(cuda_stand_in PRIVATE -fno-sanitize=all)
find_package(Threads REQUIRED)
target_link_libraries(cuda_stand_in PRIVATE Threads::Threads m)

add_executable(first-render ${PROJECT_SOURCE_DIR}/examples/first-render.c)
target_link_libraries(first-render PRIVATE irradia_library)
add_test(NAME c_example COMMAND first-render)
set_tests_properties(c_example PROPERTIES PASS_REGULAR_EXPRESSION "ring is 4\\.75 below")

add_subdirectory(fuzz)
