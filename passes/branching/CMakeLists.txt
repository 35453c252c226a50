# The rules are the model's, and the work on them needs none of MLIR.
add_library(quatrain_branching_rules STATIC arrays.cpp cuts.cpp graph.cpp node_sums.cpp order.cpp symbols.cpp)
target_link_libraries(quatrain_branching_rules PUBLIC quatrain_passes quatrain_model)
target_compile_options(quatrain_branching_rules PRIVATE -O2)

quatrain_mlir_library(quatrain_branching_passes layers.cpp stored.cpp trace.cpp)
target_link_libraries(quatrain_branching_passes PUBLIC quatrain_branching_rules)
quatrain_tablegen(quatrain_branching_passes Passes.td FLAGS -name=Branching ACTIONS gen-pass-decls=.h)
