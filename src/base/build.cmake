find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
target_link_libraries(irradia_library PRIVATE Threads::Threads ZLIB::ZLIB m)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(base/system.c PROPERTIES
  COMPILE_DEFINITIONS IRRADIA_BIN_TO_LIB="${bin_to_lib}")
target_link_libraries(irradia_library PRIVATE ${CMAKE_DL_LIBS})
