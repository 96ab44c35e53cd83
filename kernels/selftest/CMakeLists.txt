# Part of the library, because openDevice() tests a GPU before trusting it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h ../diagnosis/*.cpp ../diagnosis/*.h)
target_sources(millrace_kernels PRIVATE ${sources})
# Their time goes into the devices, and optimising them would double their share of the build.
# The benchmark times the CPU on the loops of the sample programs.
list(FILTER sources EXCLUDE REGEX "/sample_program")
set_source_files_properties(${sources} TARGET_DIRECTORY millrace_kernels PROPERTIES COMPILE_OPTIONS -Og)

foreach(program selftest benchmark)
  add_executable(millrace_${program} programs/${program}.cpp)
  target_link_libraries(millrace_${program} PRIVATE millrace_kernels)
  add_dependencies(millrace_${program} millrace_modules)
endforeach()

if(PROJECT_NAME STREQUAL MillraceKernels)
  add_test(NAME selftest_sim COMMAND millrace_selftest --device sim --rows 5003)
  add_test(NAME selftest_cuda COMMAND millrace_selftest --device cuda)
  set_tests_properties(selftest_cuda PROPERTIES SKIP_RETURN_CODE 77)
  # Only this call can let a kernel start before the last has ended, which the simulator does not model.
  add_test(NAME no_overlapping_launches COMMAND ${CMAKE_NM} -u $<TARGET_OBJECTS:millrace_cuda_objects>
           COMMAND_EXPAND_LISTS)
  set_tests_properties(no_overlapping_launches PROPERTIES FAIL_REGULAR_EXPRESSION cudaLaunchKernelEx)
endif()
