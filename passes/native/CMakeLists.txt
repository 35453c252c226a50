# This needs LLVM but not MLIR, and so not the precompiled header.
add_library(quatrain_native STATIC inline_arithmetic.cpp translate.cpp)
target_link_libraries(quatrain_native PUBLIC quatrain_mlir quatrain_vm)
target_compile_options(quatrain_native PRIVATE -O1)
