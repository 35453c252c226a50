file(GLOB sources CONFIGURE_DEPENDS *.cpp)
quatrain_mlir_library(quatrain_rlwe_passes ${sources})
target_link_libraries(quatrain_rlwe_passes PUBLIC quatrain_passes)
quatrain_tablegen(quatrain_rlwe_passes Passes.td FLAGS -name=Rlwe ACTIONS gen-pass-decls=.h)
