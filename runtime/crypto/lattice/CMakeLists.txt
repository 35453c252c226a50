# Depends on no library, like math/.
add_library(quatrain_lattice STATIC cpu_ring.cpp portable_kernels.cpp ring.cpp transform.cpp)
target_link_libraries(quatrain_lattice PUBLIC quatrain_modulus)
target_compile_options(quatrain_lattice PRIVATE -ffp-contract=off)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  target_sources(quatrain_lattice PRIVATE avx2_kernels.cpp avx512_kernels.cpp)
  set_source_files_properties(avx2_kernels.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
  set_source_files_properties(avx512_kernels.cpp PROPERTIES COMPILE_OPTIONS "-mavx512f;-mavx512dq")
endif()
