target_sources(quatrain_runtime PRIVATE protocol.cpp)

# The stages of a proof. They are apart from the runtime, so that only what proves links the curves.
add_library(
  quatrain_groth16 STATIC
  admission.cpp
  bls12_381.cpp
  bn254.cpp
  circuit.cpp
  curve.cpp
  fingerprint.cpp
  groth16.cpp
  mnt4_753.cpp
  proving_key.cpp
  record.cpp
  sections.cpp
  seeded_stream.cpp
  snarkjs.cpp
  tables.cpp
  witness.cpp)
target_link_libraries(quatrain_groth16 PUBLIC quatrain_runtime quatrain_proof_kernels PRIVATE nlohmann_json::nlohmann_json)
