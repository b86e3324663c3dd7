# Open Image Denoise is loaded at run time, from a folder named irradia-denoiser near our own code.
set(IRRADIA_DENOISER_FOLDER ${PROJECT_SOURCE_DIR}/.denoiser/lib CACHE PATH
    "The libraries of Open Image Denoise, which the build uses and installs if they are there")
file(CREATE_LINK ${IRRADIA_DENOISER_FOLDER} ${PROJECT_BINARY_DIR}/irradia-denoiser SYMBOLIC)

file(GLOB denoiser_files ${IRRADIA_DENOISER_FOLDER}/libOpenImageDenoise*.so.2*)
if(denoiser_files)
  file(GLOB notices ${IRRADIA_DENOISER_FOLDER}/../share/doc/OpenImageDenoise/*.txt)
  install(FILES ${denoiser_files} ${notices}
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/irradia-denoiser COMPONENT denoiser)
endif()
