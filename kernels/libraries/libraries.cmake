# The libraries that are loaded on first use. Only `cmake -S kernels` may go without cuDNN or ONNX Runtime.
if(PROJECT_NAME STREQUAL MillraceKernels)
  set(need QUIET)
else()
  set(need REQUIRED)
endif()
find_package(Cudnn ${need})
find_package(OnnxRuntime ${need})

# The files of libraries/NAME/ see the library's headers and know its folder. Without the library they are
# not compiled, and libraries/left_out.cpp stands in for them.
function(millrace_library name title found folder)
  file(GLOB files libraries/${name}/*.cpp)
  string(TOUPPER ${name} capitals)
  if(NOT found)
    message(STATUS "Left out: ${title} was not found")
    set_source_files_properties(${files} PROPERTIES HEADER_FILE_ONLY ON)
    set_property(SOURCE libraries/left_out.cpp APPEND PROPERTY COMPILE_DEFINITIONS MILLRACE_NO_${capitals})
    return()
  endif()
  target_include_directories(millrace_kernels SYSTEM PRIVATE ${ARGN})
  millrace_local_path(MILLRACE_LIBRARY_FOLDER "${folder}" ${files})
  set_property(SOURCE ${files} PROPERTY COMPILE_OPTIONS -O1)
endfunction()

get_filename_component(cublas_folder "${CUDA_cublas_LIBRARY}" DIRECTORY)
millrace_library(cublas cuBLAS TRUE "${cublas_folder}" ${CUDAToolkit_INCLUDE_DIRS})
millrace_library(cudnn cuDNN "${Cudnn_FOUND}" "${CUDNN_FOLDER}" "${CUDNN_INCLUDE_DIR}")
millrace_library(onnx "ONNX Runtime" "${OnnxRuntime_FOUND}" "${ONNXRUNTIME_FOLDER}" "${ONNXRUNTIME_INCLUDE_DIR}")
