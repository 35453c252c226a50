cmake_minimum_required(VERSION 3.25)
project(Quatrain LANGUAGES C CXX)

option(QUATRAIN_COMPILER "Build the MLIR compiler as well as the runtime" ON)
option(QUATRAIN_PYTHON "Build the Python extension modules" ON)
include(CTest)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Linked by every target of ours: headers are named from the repository's root, and warnings are errors.
add_library(quatrain_options INTERFACE)
target_include_directories(quatrain_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(quatrain_options INTERFACE -Wall -Wextra -Werror)

if(QUATRAIN_PYTHON)
  include(cmake/PythonModules.cmake)
endif()

add_subdirectory(runtime)
if(QUATRAIN_PYTHON)
  add_subdirectory(frontend/native/runtime)
endif()
if(BUILD_TESTING)
  add_subdirectory(test/runtime)
endif()

if(QUATRAIN_COMPILER)
  include(cmake/Mlir.cmake)
  add_subdirectory(dialects)
  add_subdirectory(passes)
  add_subdirectory(backends)
  add_subdirectory(frontend/native/compiler)
endif()
