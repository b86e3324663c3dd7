# The instruction sets that lane code is compiled for on this processor, fastest first.

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(vector_isas avx512 avx2 sse41)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(vector_isas neon)
endif()
set(IRRADIA_VECTOR_ISAS "${vector_isas}" CACHE STRING
  "Instruction sets to build besides scalar; fewer build sooner")
set(IRRADIA_ISAS ${IRRADIA_VECTOR_ISAS} scalar)

# Tests and benchmarks of lane code leave out AVX-512 on a machine without it.
set(IRRADIA_RUNNABLE_ISAS ${IRRADIA_ISAS})
if(avx512 IN_LIST IRRADIA_ISAS AND NOT CMAKE_CROSSCOMPILING)
  include(CheckCSourceRuns)
  check_c_source_runs([[int main(void) { return !__builtin_cpu_supports("avx512vbmi2"); }]] RUNS_AVX512)
endif()
if(NOT RUNS_AVX512)
  list(REMOVE_ITEM IRRADIA_RUNNABLE_ISAS avx512)
endif()
if(IRRADIA_QUICK)
  list(GET IRRADIA_RUNNABLE_ISAS 0 IRRADIA_RUNNABLE_ISAS)
endif()

set(IRRADIA_FLAGS_avx2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
set(IRRADIA_FLAGS_avx512 ${IRRADIA_FLAGS_avx2} -mavx512f -mavx512vl -mavx512dq -mavx512bw)
set(IRRADIA_FLAGS_sse41 -msse4.1)

# Makes `target` see src/kernel/lanes/lanes.h as it is for one instruction set. Traversal has at most
# eight lanes, so with TRAVERSAL it gets AVX2's from AVX-512, which still lends it more registers.
function(irradia_use_isa target isa)
  string(TOUPPER ${isa} lanes)
  if(TRAVERSAL IN_LIST ARGN AND lanes STREQUAL AVX512)
    set(lanes AVX2)
  endif()
  target_compile_definitions(${target} PRIVATE ISA_${lanes})
  target_compile_options(${target} PRIVATE ${IRRADIA_FLAGS_${isa}} -fno-tree-vectorize -Wno-psabi)

  # Forced inlining triples the time to compile. Under a sanitizer, only traversal runs faster for it.
  if((IRRADIA_QUICK OR IRRADIA_SANITIZE) AND NOT target MATCHES "^tracing_")
    target_compile_definitions(${target} PRIVATE always_inline=unused)
  endif()
  if(IRRADIA_SANITIZE)
    target_compile_options(${target} PRIVATE -O2)
  endif()
  # Marking each variable's scope keeps vectors out of registers. The scalar build of the same code
  # has the marks, which cost it little.
  if(IRRADIA_SANITIZE MATCHES address AND NOT isa STREQUAL scalar)
    target_compile_options(${target} PRIVATE -fno-sanitize-address-use-after-scope)
  endif()
endfunction()
