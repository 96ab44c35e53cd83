find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
find_package(RdKafka REQUIRED)
find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Snappy REQUIRED)
find_package(zstd REQUIRED)
find_package(Parquet REQUIRED)
find_package(re2 REQUIRED)
find_package(TurboJpeg REQUIRED)
find_package(PNG REQUIRED)
find_package(protobuf CONFIG REQUIRED)
# Its package file asks for Boost, which the headers do without under MSGPACK_NO_BOOST.
find_path(MSGPACK_INCLUDE_DIR msgpack.hpp REQUIRED)
file(GLOB nvtx_folders "$ENV{MILLRACE_NVTX}/targets/*/include")
find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${nvtx_folders} ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} REQUIRED)

# A stage registers itself by its file name: stages/time_series.cpp defines stages::timeSeries().
file(GLOB stage_files CONFIGURE_DEPENDS stages/*.cpp)
set(stage_list)
foreach(file IN LISTS stage_files)
  get_filename_component(name "${file}" NAME_WE)
  while(name MATCHES "_([a-z])")
    string(TOUPPER "${CMAKE_MATCH_1}" capital)
    string(REPLACE "_${CMAKE_MATCH_1}" "${capital}" name "${name}")
  endwhile()
  string(APPEND stage_list "MILLRACE_STAGE(${name})\n")
endforeach()
file(CONFIGURE OUTPUT generated/stage_list.inc CONTENT "${stage_list}")

# The demo models travel inside the program, so that an example runs wherever its file is saved.
file(GLOB demo_models CONFIGURE_DEPENDS "${MILLRACE_ROOT}/resources/models/*.onnx")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${demo_models})
set(embedded)
foreach(file IN LISTS demo_models)
  get_filename_component(name "${file}" NAME_WE)
  file(READ "${file}" digits HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" escaped "${digits}")
  string(APPEND embedded "{\"${name}\", \"${escaped}\"sv},\n")
endforeach()
file(CONFIGURE OUTPUT generated/demo_models.inc CONTENT "@embedded@" @ONLY)

millrace_sources(sources .)
add_library(millrace_pipeline STATIC ${sources})
target_include_directories(millrace_pipeline PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_include_directories(millrace_pipeline SYSTEM PRIVATE "${MSGPACK_INCLUDE_DIR}")
target_compile_definitions(millrace_pipeline PRIVATE MSGPACK_NO_BOOST)
target_link_libraries(millrace_pipeline
  PUBLIC millrace_kernels fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json simdjson::simdjson ZLIB::ZLIB RdKafka::rdkafka CURL::libcurl OpenSSL::SSL
          Snappy::snappy zstd::libzstd Parquet::parquet_shared protobuf::libprotobuf re2::re2
          TurboJpeg::turbojpeg PNG::PNG)
# Only the code that sees every message gains from -O2. The rest compiles much sooner without.
list(FILTER sources EXCLUDE REGEX "/(browse|formats|images|files|kafka/reader|playground|profile|stages/view|stages/text)/|/raw_batch|/kafka_source")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
target_precompile_headers(millrace_pipeline PRIVATE ${MILLRACE_STANDARD_HEADERS} <fmt/format.h>)
set_source_files_properties(timing/nvtx_range.cpp PROPERTIES
  COMPILE_OPTIONS "-isystem;${NVTX_INCLUDE_DIR}" SKIP_PRECOMPILE_HEADERS ON)
