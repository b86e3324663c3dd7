# Open Image Denoise is loaded at run time, from a folder named irradia-denoiser near our own code.
set(IRRADIA_DENOISER_FOLDER ${PROJECT_SOURCE_DIR}/.denoiser/lib CACHE PATH
    "The libraries of Open Image Denoise, which the build uses and installs if they are there")
file(CREATE_LINK ${IRRADIA_DENOISER_FOLDER} ${PROJECT_BINARY_DIR}/irradia-denoiser SYMBOLIC)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(render/develop/denoiser.c PROPERTIES
  COMPILE_DEFINITIONS IRRADIA_BIN_TO_LIB="${bin_to_lib}")
target_link_libraries(irradia_library PRIVATE ${CMAKE_DL_LIBS})

file(GLOB denoiser_files ${IRRADIA_DENOISER_FOLDER}/libOpenImageDenoise*.so.2*)
if(denoiser_files)
  file(GLOB notices ${IRRADIA_DENOISER_FOLDER}/../share/doc/OpenImageDenoise/*.txt)
  install(FILES ${denoiser_files} ${notices}
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/irradia-denoiser COMPONENT denoiser)
endif()
