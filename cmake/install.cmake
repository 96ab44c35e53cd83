# The program lies in lib/millrace, beside the modules that it loads, and bin/ has a link to it.
set(home lib/millrace)
if(MILLRACE_PORTABLE)
  set(search "$ORIGIN/lib")
else()
  set(search "${MILLRACE_LIBRARY_DIR}")
endif()
set_target_properties(millrace millrace_cuda millrace_sim PROPERTIES INSTALL_RPATH "${search}")
install(TARGETS millrace millrace_cuda millrace_sim millrace_simulator
        RUNTIME DESTINATION ${home} LIBRARY DESTINATION ${home} ARCHIVE DESTINATION ${home})
install(FILES packaging/millrace.desktop DESTINATION share/applications)
install(FILES packaging/millrace.xml DESTINATION share/mime/packages)
install(FILES resources/icons/millrace.svg DESTINATION share/icons/hicolor/scalable/apps)
install(FILES README.md LICENSE DESTINATION share/doc/millrace)
install(DIRECTORY docs DESTINATION share/doc/millrace)

install(CODE [[
  set(root "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
  file(MAKE_DIRECTORY "${root}/bin" "${root}/share/man/man1" "${root}/share/bash-completion/completions")
  file(CREATE_LINK ../lib/millrace/millrace "${root}/bin/millrace" SYMBOLIC)
  execute_process(COMMAND "$<TARGET_FILE:millrace>" manual man
                  OUTPUT_FILE "${root}/share/man/man1/millrace.1" COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND "$<TARGET_FILE:millrace>" manual bash
                  OUTPUT_FILE "${root}/share/bash-completion/completions/millrace" COMMAND_ERROR_IS_FATAL ANY)
  foreach(made bin/millrace share/man/man1/millrace.1 share/bash-completion/completions/millrace)
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_PREFIX}/${made}")
  endforeach()
]])
