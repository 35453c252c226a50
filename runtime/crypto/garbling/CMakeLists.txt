target_sources(quatrain_runtime PRIVATE circuit.cpp counts.cpp engine.cpp lane_kernels.cpp lanes.cpp portable_engine.cpp runner.cpp)

# Only these files use newer instructions, and they run only on a CPU that has them.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  target_sources(quatrain_runtime PRIVATE aesni_engine.cpp vaes_engine.cpp)
  set_source_files_properties(aesni_engine.cpp TARGET_DIRECTORY quatrain_runtime PROPERTIES COMPILE_OPTIONS "-mavx2;-maes")
  set_source_files_properties(vaes_engine.cpp TARGET_DIRECTORY quatrain_runtime PROPERTIES COMPILE_OPTIONS "-mavx2;-maes;-mvaes")
endif()
