find_package(CLI11 REQUIRED)

# A command registers itself by its file name: run_command.cpp defines runCommand().
file(GLOB command_list RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *_command.cpp)
list(TRANSFORM command_list REPLACE "(.*)_command.cpp" "MILLRACE_COMMAND(\\1)\n")
list(JOIN command_list "" command_list)
file(CONFIGURE OUTPUT generated/command_list.inc CONTENT "${command_list}")

millrace_sources(sources .)
add_executable(millrace ${sources})
target_include_directories(millrace PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_compile_definitions(millrace PRIVATE MILLRACE_VERSION="${PROJECT_VERSION}")
# Not -O0: the linker takes the program's own copy of each template, such as std::string's, for all the libraries.
target_compile_options(millrace PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(millrace PRIVATE millrace_allocator millrace_ui CLI11::CLI11)
target_precompile_headers(millrace PRIVATE ${MILLRACE_STANDARD_HEADERS} <fmt/format.h> <CLI/CLI.hpp>)
add_dependencies(millrace millrace_modules)
