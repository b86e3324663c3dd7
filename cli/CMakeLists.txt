# The command line. Of the library it sees only include/irradia.h.
pkg_check_modules(CLI_JSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")

# All but main, which the viewer shares.
add_library(irradia_commands STATIC ${sources})
target_include_directories(irradia_commands PUBLIC .)
target_link_libraries(irradia_commands PUBLIC irradia_library PkgConfig::CLI_JSON ZLIB::ZLIB m)

add_executable(irradia main.c)
set_target_properties(irradia PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(irradia PRIVATE irradia_commands)
install(TARGETS irradia COMPONENT program)
