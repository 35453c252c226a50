# It and the runtime need each other. It is apart for the compile options of the fields.
add_library(
  quatrain_ginger STATIC
  batch.cpp
  digits.cpp
  elements.cpp
  model.cpp
  pcp.cpp
  protocol.cpp
  prover.cpp
  queries.cpp
  ranks.cpp
  remote.cpp
  rows.cpp
  secret_multiples.cpp
  statement.cpp
  verifier.cpp)
target_link_libraries(quatrain_ginger PUBLIC quatrain_runtime quatrain_proof_kernels)
target_link_libraries(quatrain_runtime INTERFACE $<LINK_ONLY:quatrain_ginger>)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  target_sources(quatrain_ginger PRIVATE digits_ifma.cpp)
  set_source_files_properties(digits_ifma.cpp PROPERTIES COMPILE_OPTIONS "-mavx512f;-mavx512vl;-mavx512ifma")
endif()
