quatrain_mlir_library(quatrain_rlwe_passes assign_levels.cpp choose_parameters.cpp export.cpp hoist_rotations.cpp
                      pipeline.cpp relinearize.cpp share_rotations.cpp)
target_link_libraries(quatrain_rlwe_passes PUBLIC quatrain_passes)
quatrain_tablegen(quatrain_rlwe_passes Passes.td FLAGS -name=Rlwe ACTIONS gen-pass-decls=.h)
