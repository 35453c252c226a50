# The JIT needs LLVM but not MLIR, and so not the precompiled header.
add_library(quatrain_jit STATIC plain/inline_arithmetic.cpp plain/jit.cpp plain/translate.cpp)
target_link_libraries(quatrain_jit PUBLIC quatrain_mlir quatrain_runtime)
target_compile_options(quatrain_jit PRIVATE -O1)

quatrain_mlir_library(quatrain_compiler bytecode.cpp compiler.cpp early_exit.cpp plain/plain.cpp registry.cpp yao/yao.cpp)
target_link_libraries(quatrain_compiler PUBLIC quatrain_passes quatrain_runtime)
