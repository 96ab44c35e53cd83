# The CUDA device is compiled once, and linked into one module for each runtime in modules/.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cu *.cuh *.cpp *.h)
list(FILTER sources EXCLUDE REGEX "/modules/[^/]*$")
add_library(millrace_cuda_objects OBJECT ${sources})
target_include_directories(millrace_cuda_objects SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(millrace_cuda_objects PUBLIC millrace_kernels)
# A unique symbol would be shared by the two modules. The simulator reads PTX and its line numbers from the
# fatbinary, so that is not compressed.
target_compile_options(millrace_cuda_objects PUBLIC
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-gnu-unique>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo;--fmad=false;-Xfatbin=-compress=false>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-gnu-unique,-ffp-contract=off,-Wall,-Wextra,-Wno-missing-field-initializers>")
target_compile_definitions(millrace_cuda_objects PRIVATE CCCL_DISABLE_NVTX NVTX_DISABLE CCCL_DISABLE_PDL)
include(expr/expr.cmake OPTIONAL)
get_filename_component(cufft_folder "${CUDA_cufft_LIBRARY}" DIRECTORY)
millrace_local_path(MILLRACE_CUFFT_FOLDER "${cufft_folder}" fourier.cpp)

function(millrace_device_module kind runtime)
  add_library(millrace_${kind} MODULE modules/${kind}_module.cpp)
  set_target_properties(millrace_${kind} PROPERTIES PREFIX "" LINKER_LANGUAGE CXX)
  target_link_libraries(millrace_${kind} PRIVATE millrace_cuda_objects ${runtime})
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/modules/exports.map")
  target_link_options(millrace_${kind} PRIVATE "LINKER:--version-script=${exports}" "LINKER:-z,defs")
  set_property(TARGET millrace_${kind} APPEND PROPERTY LINK_DEPENDS "${exports}")
  add_dependencies(millrace_modules millrace_${kind})
endfunction()

millrace_device_module(cuda CUDA::cudart_static)
millrace_device_module(sim millrace_simulator)
# Nothing in the module calls this, so the linker would leave it out.
target_link_options(millrace_sim PRIVATE "LINKER:--undefined=millraceSimulatorControl")
