find_package(Qt6 6.4 REQUIRED COMPONENTS Test Widgets)
find_package(nlohmann_json REQUIRED)

set(MILLRACE_ONLY_TESTS "" CACHE STRING "Build only the tests whose paths match this regular expression")

add_custom_target(millrace_tests)
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)
add_compile_definitions(QT_NO_KEYWORDS)

# One program for a folder of tests, and one CTest test for each NAME_test.cpp in it.
# A NAME_broker_test.cpp runs while the real Kafka broker is up.
function(millrace_test_program program)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK;PRECOMPILE")
  if(MILLRACE_ONLY_TESTS)
    set(unwanted ${arg_SOURCES})
    list(FILTER unwanted INCLUDE REGEX "_test\\.cpp$")
    list(FILTER unwanted EXCLUDE REGEX "${MILLRACE_ONLY_TESTS}")
    list(REMOVE_ITEM arg_SOURCES ${unwanted})
  endif()
  add_executable(${program} ${arg_SOURCES} $<TARGET_OBJECTS:millrace_test_main>)
  millrace_moc(${program})
  target_link_libraries(${program} PRIVATE millrace_test_main ${arg_LINK})
  target_precompile_headers(${program} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:<QTest$<ANGLE-R>>" ${arg_PRECOMPILE})
  add_dependencies(millrace_tests ${program})
  list(FILTER arg_SOURCES INCLUDE REGEX "_test\\.cpp$")
  foreach(file IN LISTS arg_SOURCES)
    get_filename_component(name "${file}" NAME_WE)
    get_filename_component(file "${file}" ABSOLUTE)
    file(RELATIVE_PATH title "${MILLRACE_ROOT}/tests" "${file}")
    string(REGEX REPLACE "_test\\.cpp$" "" title "${title}")
    add_test(NAME ${title} COMMAND ${program} ${name})
    if(name MATCHES "_broker_test$")
      set_tests_properties(${title} PROPERTIES FIXTURES_REQUIRED kafka)
    endif()
  endforeach()
endfunction()

add_library(millrace_test_main OBJECT support/main.cpp support/source_root.cpp sanitizers/tsan_clone.cpp)
target_link_libraries(millrace_test_main PUBLIC Qt6::Test PRIVATE Qt6::Widgets)

millrace_sources(support support)
list(FILTER support EXCLUDE REGEX "/main\\.cpp$")
add_library(millrace_test_support STATIC ${support})
target_link_libraries(millrace_test_support
  PUBLIC millrace_pipeline Qt6::Test RdKafka::rdkafka PRIVATE nlohmann_json::nlohmann_json)
target_precompile_headers(millrace_test_support PRIVATE ${MILLRACE_STANDARD_HEADERS} <QTest>)

include(support/kafka_fixture.cmake)
add_subdirectory(kernels/simulator)

millrace_sources(sources kernels)
list(FILTER sources EXCLUDE REGEX "/kernels/simulator/")
millrace_test_program(kernels_tests SOURCES ${sources} LINK millrace_kernels PRECOMPILE ${MILLRACE_STANDARD_HEADERS})
add_dependencies(kernels_tests millrace_modules millrace_selftest millrace_benchmark)
get_filename_component(cuda_programs "${CMAKE_CUDA_COMPILER}" DIRECTORY)
set_source_files_properties(kernels/registers_test.cpp PROPERTIES
  COMPILE_DEFINITIONS "MILLRACE_PTXAS=\"${cuda_programs}/ptxas\"")

millrace_sources(sources pipeline app)
millrace_test_program(pipeline_tests SOURCES ${sources} LINK millrace_test_support
                      PRECOMPILE ${MILLRACE_STANDARD_HEADERS})
add_dependencies(pipeline_tests millrace)
add_library(nvtx_listener MODULE nvtx/listener.cpp)
set_target_properties(nvtx_listener PROPERTIES PREFIX "")
target_include_directories(nvtx_listener SYSTEM PRIVATE "${NVTX_INCLUDE_DIR}")
add_dependencies(pipeline_tests nvtx_listener)
# NVRTC needs no GPU, so its part of the CUDA device is tested directly.
target_link_libraries(pipeline_tests PRIVATE "$<FILTER:$<TARGET_OBJECTS:millrace_cuda_objects>,INCLUDE,/nvrtc>")
target_include_directories(pipeline_tests SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})

millrace_sources(sources ui)
millrace_test_program(ui_tests SOURCES ${sources} LINK millrace_test_support millrace_ui
                      PRECOMPILE ${MILLRACE_STANDARD_HEADERS} <QtWidgets>)

if(NOT MILLRACE_SANITIZE)
  millrace_test_program(allocator_tests SOURCES allocator_test.cpp LINK millrace_allocator)
endif()

add_subdirectory(bench)
add_subdirectory(fuzz)
