# The choice of a device, and the CPU's kernels for proofs. They need nothing but the standard library.
add_library(quatrain_device STATIC device.cpp)
target_link_libraries(quatrain_device PUBLIC quatrain_wipe PRIVATE ${CMAKE_DL_LIBS})

add_library(quatrain_proof_kernels STATIC bls12_381.cpp bn254.cpp mnt4_753.cpp)
target_link_libraries(quatrain_proof_kernels PUBLIC quatrain_device quatrain_math)
