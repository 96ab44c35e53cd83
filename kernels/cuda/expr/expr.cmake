# NVRTC compiles expressions on the user's machine, so the headers that they use travel inside the module.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${MILLRACE_ROOT}/kernels/rows/*.h")
list(APPEND headers "${CMAKE_CURRENT_LIST_DIR}/fused.cuh")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(embedded)
foreach(header IN LISTS headers)
  file(RELATIVE_PATH name "${MILLRACE_ROOT}" "${header}")
  file(READ "${header}" text)
  string(APPEND embedded "{\"${name}\", R\"header(${text})header\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/embedded_headers.inc CONTENT "@embedded@" @ONLY)

get_filename_component(nvrtc_folder "${CUDA_nvrtc_LIBRARY}" DIRECTORY)
set_source_files_properties(expr/nvrtc.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}/generated")
millrace_local_path(MILLRACE_NVRTC_FOLDER "${nvrtc_folder}" expr/nvrtc.cpp)
