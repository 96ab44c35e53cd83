add_executable(history_bench history_bench.cpp)
target_link_libraries(history_bench PRIVATE millrace_ui)
add_dependencies(millrace_tests history_bench)

add_executable(playground_sample playground_sample.cpp)
target_link_libraries(playground_sample PRIVATE millrace_pipeline)
add_dependencies(millrace_tests playground_sample)

add_executable(kafka_drain kafka_drain.cpp)
target_include_directories(kafka_drain PRIVATE "${MILLRACE_ROOT}")
target_link_libraries(kafka_drain PRIVATE RdKafka::rdkafka)
target_compile_options(kafka_drain PRIVATE -O2)
add_dependencies(millrace_tests kafka_drain)
