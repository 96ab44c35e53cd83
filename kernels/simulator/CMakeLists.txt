# A CUDA runtime that interprets PTX. Link nvcc's objects against it in place of NVIDIA's.
millrace_sources(sources ptx decode instructions machine runtime console)
add_library(millrace_simulator STATIC ${sources} control.h fault.h random.h sandbox.h)
target_include_directories(millrace_simulator SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(millrace_simulator PUBLIC Threads::Threads)
target_compile_options(millrace_simulator PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique> -fno-math-errno)
target_precompile_headers(millrace_simulator PRIVATE
  <algorithm> <cmath> <deque> <functional> <map> <memory> <mutex> <optional> <set> <span> <sstream> <unordered_map> <vector>)

# `millrace sim` links the user's program against the archive, which it finds beside the running program.
set_target_properties(millrace_simulator PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
add_dependencies(millrace_modules millrace_simulator)
millrace_sources(sources driver)
add_library(millrace_simulator_driver STATIC ${sources})
millrace_local_path(MILLRACE_NVCC "${CMAKE_CUDA_COMPILER}" ${sources})
target_link_libraries(millrace_kernels PUBLIC millrace_simulator_driver)
