# What the scripts share. They source it, and then run from the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# The libraries that Irradia cannot be built without.
libraries=(
  libyaml-dev libjansson-dev zlib1g-dev
  libpng-dev libjpeg-dev libwebp-dev libqoi-dev libstb-dev libopenexr-dev
  libtiff-dev libavif-dev libzstd-dev libblosc-dev
  libmeshoptimizer-dev libdraco-dev libosd-dev
  libzip-dev libexpat1-dev
)

cores=$(nproc)

# configure FOLDER [CMAKE OPTION...]. A folder that exists keeps its generator and other options.
configure() {
  CMAKE_GENERATOR=Ninja cmake -S . -B "$@" --log-level=WARNING
}

# configure_sanitizer FOLDER SANITIZERS [CMAKE OPTION...]. Instrumented lane code is slow to compile,
# so of the vector instruction sets there is only the fastest.
configure_sanitizer() {
  configure "$1" -DIRRADIA_TESTS=ON -DIRRADIA_SANITIZE="$2" -DIRRADIA_VECTOR_ISAS="$(fastest_isa)" \
    -DCMAKE_C_FLAGS_RELEASE=-O1 -DCMAKE_CXX_FLAGS_RELEASE=-O1 "${@:3}"
}

fastest_isa() {
  case $(uname -m) in
    x86_64)
      if grep -qw avx512_vbmi2 /proc/cpuinfo; then echo avx512
      elif grep -qw avx2 /proc/cpuinfo; then echo avx2
      else echo sse41; fi ;;
    aarch64) echo neon ;;
  esac
}

# build FOLDER [TARGET...]
build() {
  cmake --build "$1" --parallel "$cores" ${2:+--target} "${@:2}"
}

# run_tests FOLDER [PYTEST OPTION...]. Runs both suites even if the first fails, and ends with their
# summaries. A test file stays with one worker, so that its costly fixtures are made once.
run_tests() {
  local status=0
  ctest --test-dir "$1" --parallel "$cores" --output-on-failure --no-tests=error |
    tee "$1/ctest.log" || status=1
  IRRADIA="$PWD/$1/irradia" .venv/bin/pytest -q -n "$cores" --dist loadfile "${@:2}" |
    tee "$1/pytest.log" || status=1
  echo
  grep 'tests passed' "$1/ctest.log" || status=1
  tail -n 1 "$1/pytest.log"
  return $status
}
