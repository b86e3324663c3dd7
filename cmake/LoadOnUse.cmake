# For a library whose linking would slow every start. It is loaded when a file needs it, by the name that goes
# with its headers. The global property lists the Debian packages.
function(irradia_load_on_use name module)
  string(TOUPPER ${name} upper)
  pkg_check_modules(${upper} REQUIRED ${module})
  find_library(${upper}_FILE ${name} HINTS ${${upper}_LIBRARY_DIRS} REQUIRED)
  file(REAL_PATH ${${upper}_FILE} file)
  string(REGEX REPLACE ".*\\.so\\.([0-9]+).*" "\\1" major ${file})
  file(GLOB_RECURSE users ${CMAKE_CURRENT_LIST_DIR}/${name}.c)
  set_property(SOURCE ${users} APPEND PROPERTY COMPILE_DEFINITIONS LIBRARY_VERSION="${major}")
  set_property(SOURCE ${users} APPEND PROPERTY INCLUDE_DIRECTORIES ${${upper}_INCLUDE_DIRS})
  set_property(GLOBAL APPEND PROPERTY IRRADIA_LOADED_PACKAGES lib${name}${major})
endfunction()
