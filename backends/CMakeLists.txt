# The JIT needs LLVM but not MLIR, and so not the precompiled header.
add_library(quatrain_jit STATIC plain/jit.cpp)
target_link_libraries(quatrain_jit PUBLIC quatrain_native)
target_compile_options(quatrain_jit PRIVATE -O1)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources plain/jit.cpp)
quatrain_mlir_library(quatrain_compiler ${sources})
target_link_libraries(quatrain_compiler PUBLIC quatrain_branching_passes quatrain_packing quatrain_passes quatrain_vm)

if(NOT SKBUILD)
  add_library(quatrain_shared_compiler SHARED $<TARGET_OBJECTS:quatrain_compiler>)
  target_link_libraries(quatrain_shared_compiler PRIVATE quatrain_compiler)
  target_link_options(quatrain_shared_compiler PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
  target_compile_features(quatrain_shared_compiler INTERFACE cxx_std_17)
  quatrain_install_library(quatrain_shared_compiler compiler compiler.h)
endif()
