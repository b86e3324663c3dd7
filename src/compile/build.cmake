# OpenSubdiv's adapter is a module, which is loaded from beside our own code when a scene needs it.
find_path(OPENSUBDIV_INCLUDE_DIR opensubdiv/bfr/surface.h REQUIRED) # From version 3.5 on.
find_library(OPENSUBDIV_LIBRARY osdCPU REQUIRED)
add_library(irradia_subdivision MODULE compile/dicing/opensubdiv/adapter.cpp)
set_target_properties(irradia_subdivision PROPERTIES
  OUTPUT_NAME irradia-subdivision LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(irradia_subdivision PRIVATE .)
target_include_directories(irradia_subdivision SYSTEM PRIVATE ${OPENSUBDIV_INCLUDE_DIR})
target_link_libraries(irradia_subdivision PRIVATE ${OPENSUBDIV_LIBRARY})
# A program that has the sanitizers' runtime inside it cannot load a second.
target_compile_options(irradia_subdivision PRIVATE -fno-sanitize=all)
target_link_options(irradia_subdivision PRIVATE -fno-sanitize=all)
add_dependencies(irradia_library irradia_subdivision)
foreach(component program library) # Either may be installed alone.
  install(TARGETS irradia_subdivision LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT ${component})
endforeach()

# For programs that are built in another folder than the module.
function(irradia_link_subdivision_here)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/libirradia-subdivision.so
       ${CMAKE_CURRENT_BINARY_DIR}/libirradia-subdivision.so SYMBOLIC)
endfunction()
