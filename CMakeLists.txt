cmake_minimum_required(VERSION 3.25)
include(cmake/cuda_architectures.cmake)
project(Millrace VERSION 0.1.0 LANGUAGES CXX CUDA)

include(cmake/settings.cmake)
include(cmake/allocator.cmake)
enable_testing()

# Each layer links only the one below it.
add_subdirectory(kernels)
add_subdirectory(pipeline)
add_subdirectory(ui)
add_subdirectory(app)
include(cmake/install.cmake)
add_subdirectory(tests EXCLUDE_FROM_ALL)
