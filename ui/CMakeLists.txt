# Global, because whatever links the resources must see Qt's targets.
find_package(Qt6 6.4 REQUIRED GLOBAL COMPONENTS Widgets DBus Svg PrintSupport)
find_package(QCustomPlotQt6 REQUIRED)
find_package(Qt6Keychain REQUIRED)

millrace_sources(sources .)
add_library(millrace_ui STATIC ${sources})
millrace_moc(millrace_ui)
target_compile_definitions(millrace_ui PUBLIC QT_NO_KEYWORDS)
target_link_libraries(millrace_ui
  PUBLIC millrace_pipeline Qt6::Widgets Qt6::PrintSupport QCustomPlotQt6::QCustomPlotQt6
  PRIVATE Qt6::DBus Qt6::Svg Qt6Keychain::Qt6Keychain)
# The widgets spend their time inside Qt, and -O1 compiles them in much less.
target_compile_options(millrace_ui PRIVATE $<$<CONFIG:Release>:-O1>)
target_precompile_headers(millrace_ui PRIVATE ${MILLRACE_STANDARD_HEADERS} <QtWidgets>)

set(resource_root "${MILLRACE_ROOT}/resources")
file(GLOB_RECURSE resources CONFIGURE_DEPENDS "${resource_root}/*")
list(FILTER resources EXCLUDE REGEX "/resources/models/")
qt_add_resources(millrace_ui millrace PREFIX / BASE "${resource_root}" FILES ${resources})

# The Kernel tab shows the source of the kernels that it steps through.
file(GLOB_RECURSE device_sources CONFIGURE_DEPENDS "${MILLRACE_ROOT}/kernels/*.cu" "${MILLRACE_ROOT}/kernels/*.cuh"
  "${MILLRACE_ROOT}/kernels/*.h")
list(FILTER device_sources EXCLUDE REGEX "/kernels/(cpu|diagnosis|libraries|selftest|simulator)/")
qt_add_resources(millrace_ui device_sources PREFIX /source BASE "${MILLRACE_ROOT}" FILES ${device_sources})
