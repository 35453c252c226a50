# The fuzz targets, which only `./dev test` and `./dev fuzz` build.
set(sanitizers -fsanitize=address,undefined,float-cast-overflow,fuzzer-no-link)
quatrain_sanitized(
  fuzzed_runtime
  OPTIONS ${sanitizers} -fno-sanitize=vptr,function,object-size,pointer-overflow -fno-sanitize-recover=all
          -fsanitize-coverage-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/unwatched.txt -D_GLIBCXX_ASSERTIONS
  WITHOUT .*bls12_381 .*mnt4_753 .*ifma lattice/ modulus bristol/ core/parallel ginger/model
          "c/(batches|encryption|obfuscation)")

# These make room for stand_ins.cpp.
function(rename_in source)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/${source} PROPERTIES COMPILE_DEFINITIONS "${ARGN}")
endfunction()
rename_in(runtime/core/files.cpp mmap=mapOnHeap munmap=unmapFromHeap madvise=ignoreAdvice)
rename_in(model/memory.cpp requireMemory=requireRealMemory)
rename_in(runtime/crypto/ot/base.cpp sendBase=sendBaseOnCurve receiveBase=receiveBaseOnCurve)

execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a
                OUTPUT_VARIABLE libfuzzer OUTPUT_STRIP_TRAILING_WHITESPACE)
add_executable(quatrain-fuzz EXCLUDE_FROM_ALL conversation.cpp edits.cpp files.cpp json.cpp main.cpp peers.cpp
                                              programs.cpp rosters.cpp stand_ins.cpp)
target_link_libraries(quatrain-fuzz PRIVATE fuzzed_runtime ${libfuzzer})
target_link_options(quatrain-fuzz PRIVATE ${sanitizers})
