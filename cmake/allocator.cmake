# librdkafka allocates each message on one thread and frees it on another, which is glibc's slowest case.
find_package(mimalloc REQUIRED)
add_library(millrace_allocator INTERFACE)
if(MILLRACE_SANITIZE)
  return() # It brings an allocator of its own.
endif()
# libstdc++ comes first, so that its operator new is used: mimalloc's would abort where that throws.
target_link_libraries(millrace_allocator INTERFACE
  "-Wl,--push-state,--no-as-needed" stdc++ mimalloc "-Wl,--pop-state")
