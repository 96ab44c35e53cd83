# ONNX Runtime's headers, and the folder of its library, which is loaded at run time.
find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_cxx_api.h PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_library(ONNXRUNTIME_LIBRARY onnxruntime)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(OnnxRuntime REQUIRED_VARS ONNXRUNTIME_LIBRARY ONNXRUNTIME_INCLUDE_DIR)
get_filename_component(ONNXRUNTIME_FOLDER "${ONNXRUNTIME_LIBRARY}" DIRECTORY)
