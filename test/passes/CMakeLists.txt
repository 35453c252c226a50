# test_pass_manager.py runs it.
add_executable(pass_probe pass_probe.cpp)
target_link_libraries(pass_probe PRIVATE quatrain_compiler)
target_compile_options(pass_probe PRIVATE -O1)
