# The standard library's headers take half of most files' compile time, so each target of many files precompiles them.
#
#   quatrain_precompile(TARGETS names... [HEADERS more headers...])
function(quatrain_precompile)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "" "TARGETS;HEADERS")
  foreach(target ${given_TARGETS})
    if(NOT TARGET ${target})
      continue()
    endif()
    target_precompile_headers(
      ${target} PRIVATE <algorithm> <array> <atomic> <chrono> <cmath> <functional> <gmpxx.h> <map> <memory> <mutex>
      <optional> <set> <span> <string> <thread> <vector> ${given_HEADERS})
    target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
    # A file that is compiled for other instructions cannot use them.
    get_target_property(folder ${target} SOURCE_DIR)
    get_target_property(sources ${target} SOURCES)
    foreach(source ${sources})
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
      get_source_file_property(options ${source} TARGET_DIRECTORY ${target} COMPILE_OPTIONS)
      if(options)
        set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
      endif()
    endforeach()
  endforeach()
endfunction()
