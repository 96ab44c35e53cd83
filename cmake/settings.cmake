# Compiler settings and helpers, shared by the whole project and by `cmake -S kernels`.
include_guard(GLOBAL)

option(MILLRACE_WERROR "Treat warnings as errors" OFF)
option(MILLRACE_PORTABLE "For a package: keep no path of this machine, and look for libraries in lib/ beside the program" OFF)
set(MILLRACE_SANITIZE "" CACHE STRING "Sanitizers for the C++ code, as -fsanitize takes them")
set(MILLRACE_LIBRARY_DIR "" CACHE PATH "Searched first for libraries, so that a newer libstdc++ there is used")
get_filename_component(MILLRACE_ROOT "${CMAKE_CURRENT_LIST_DIR}/.." ABSOLUTE)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 20)
# CMake learnt nvcc's flag for C++20 in 3.25.2, and Debian 12 has 3.25.1.
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# Programs and the device modules that they load lie side by side.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}")

# No fused multiply-add, so that every device computes the same floats.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-ffp-contract=off>")
# g++ 12 reports overlapping copies inside std::string that cannot happen (GCC bug 105329).
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>")
if(MILLRACE_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()
if(MILLRACE_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${MILLRACE_SANITIZE};-fno-sanitize-recover=all;-fno-omit-frame-pointer>")
  # A sanitizer calls dlopen() in the place of its caller, and only an RPATH reaches that far.
  add_link_options(-fsanitize=${MILLRACE_SANITIZE} LINKER:--disable-new-dtags)
endif()
if(MILLRACE_LIBRARY_DIR)
  link_directories(BEFORE "${MILLRACE_LIBRARY_DIR}")
endif()
include_directories("${MILLRACE_ROOT}")
find_package(Threads REQUIRED)

# Sets `variable` to the C++ sources and headers below the given folders. A new file needs no CMake edit.
function(millrace_sources variable)
  set(patterns)
  foreach(folder IN LISTS ARGN)
    list(APPEND patterns "${folder}/*.cpp" "${folder}/*.h")
  endforeach()
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# Has the sources know a path of this machine as the macro `name`. In a package it is empty.
function(millrace_local_path name path)
  if(MILLRACE_PORTABLE)
    set(path "")
  endif()
  set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_DEFINITIONS "${name}=\"${path}\"")
endfunction()

# Turns moc on. CMake would not run it again for a file that a glob has newly found, so it follows their list.
function(millrace_moc target)
  get_target_property(sources ${target} SOURCES)
  set(listing "${CMAKE_CURRENT_BINARY_DIR}/${target}_sources.txt")
  set(before)
  if(EXISTS "${listing}")
    file(READ "${listing}" before)
  endif()
  if(NOT before STREQUAL sources)
    file(WRITE "${listing}" "${sources}")
    file(REMOVE "${CMAKE_CURRENT_BINARY_DIR}/${target}_autogen/timestamp")
  endif()
  set_target_properties(${target} PROPERTIES AUTOMOC ON)
endfunction()

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
# Precompiled headers hold only other people's headers, so that an edit of ours never rebuilds them.
set(MILLRACE_STANDARD_HEADERS <algorithm> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional>
    <span> <stop_token> <string> <thread> <unordered_map> <variant> <vector>)
