# The JIT needs LLVM but not MLIR, and so not the precompiled header.
add_library(quatrain_jit STATIC plain/jit.cpp)
target_link_libraries(quatrain_jit PUBLIC quatrain_native)
target_compile_options(quatrain_jit PRIVATE -O1)

quatrain_mlir_library(
  quatrain_compiler
  bfv/bfv.cpp
  branching/layered.cpp
  cmux/cmux.cpp
  compiler.cpp
  gazelle/gazelle.cpp
  ggh15/ggh15.cpp
  ginger/ginger.cpp
  groth16/groth16.cpp
  kss/kss.cpp
  parties.cpp
  plain/plain.cpp
  registry.cpp
  yao/yao.cpp)
target_link_libraries(quatrain_compiler PUBLIC quatrain_branching_passes quatrain_packing quatrain_passes quatrain_vm)

if(NOT SKBUILD)
  add_library(quatrain_shared_compiler SHARED $<TARGET_OBJECTS:quatrain_compiler>)
  target_link_libraries(quatrain_shared_compiler PRIVATE quatrain_compiler)
  target_link_options(quatrain_shared_compiler PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
  target_compile_features(quatrain_shared_compiler INTERFACE cxx_std_17)
  quatrain_install_library(quatrain_shared_compiler compiler compiler.h)
endif()
