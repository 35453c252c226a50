find_package(MLIR 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)

# TableGen's output is included as a system header, which keeps it out of our warnings and lint.
set(QUATRAIN_GENERATED ${PROJECT_BINARY_DIR}/generated)
add_library(quatrain_mlir INTERFACE)
target_include_directories(quatrain_mlir SYSTEM INTERFACE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS} ${QUATRAIN_GENERATED})
target_link_libraries(quatrain_mlir INTERFACE quatrain_options MLIR LLVM)

# Runs mlir-tblgen on `source` once for each ACTION=SUFFIX, writing <folder>/<stem><SUFFIX>.inc for `target`.
function(quatrain_tablegen target source)
  cmake_parse_arguments(PARSE_ARGV 2 ARG "" "" "FLAGS;DEPENDS;ACTIONS")
  cmake_path(REMOVE_EXTENSION source OUTPUT_VARIABLE stem)
  file(RELATIVE_PATH stem ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${stem})
  cmake_path(GET stem PARENT_PATH folder)
  file(MAKE_DIRECTORY ${QUATRAIN_GENERATED}/${folder})
  list(TRANSFORM MLIR_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  foreach(action IN LISTS ARG_ACTIONS)
    string(REPLACE "=" ";" action ${action})
    list(GET action 0 generator)
    list(GET action 1 suffix)
    set(output ${QUATRAIN_GENERATED}/${stem}${suffix}.inc)
    add_custom_command(
      OUTPUT ${output} DEPENDS ${source} ${ARG_DEPENDS} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen -${generator} ${ARG_FLAGS} ${includes} ${source} --write-if-changed
              -o ${output}
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endforeach()
endfunction()

# MLIR's headers take most of a file's compile time, so every target that includes them shares one precompiled header.
add_library(quatrain_precompiled OBJECT ${CMAKE_CURRENT_LIST_DIR}/precompiled.cpp)
target_link_libraries(quatrain_precompiled PRIVATE quatrain_mlir)
target_compile_options(quatrain_precompiled PRIVATE -O1 $<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>)
target_precompile_headers(
  quatrain_precompiled PRIVATE <gmpxx.h> <mlir/Dialect/Arith/IR/Arith.h> <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/MemRef/IR/MemRef.h> <mlir/Dialect/SCF/IR/SCF.h> <mlir/IR/BuiltinOps.h> <mlir/IR/IRMapping.h>
  <mlir/IR/PatternMatch.h> <mlir/Pass/Pass.h> <mlir/Pass/PassManager.h> <llvm/ADT/TypeSwitch.h>)

# A static library of the compiler, at -O1 to keep builds short.
function(quatrain_mlir_library name)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PUBLIC quatrain_mlir)
  target_compile_options(${name} PRIVATE -O1)
  target_precompile_headers(${name} REUSE_FROM quatrain_precompiled)
endfunction()
