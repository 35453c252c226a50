# Fields, curves and transforms. They need nothing but the standard library.
add_library(quatrain_math STATIC bls12_381.cpp bn254.cpp instructions.cpp mnt4_753.cpp msm.cpp)
target_link_libraries(quatrain_math PUBLIC quatrain_options)
# The constants of a 753-bit field are worked out at compile time.
target_compile_options(quatrain_math PUBLIC $<$<CXX_COMPILER_ID:Clang>:-fconstexpr-steps=20000000>)
# A vector load of words that were just stored one by one stalls.
target_compile_options(quatrain_math PUBLIC -fno-tree-slp-vectorize)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  target_sources(quatrain_math PRIVATE ifma.cpp)
  # GCC 12 warns of its own AVX-512 headers.
  set_source_files_properties(ifma.cpp PROPERTIES COMPILE_OPTIONS "-mavx512f;-mavx512vl;-mavx512ifma;$<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized;-Wno-maybe-uninitialized>")
endif()
