# These handle many millions of terms.
add_library(quatrain_layout_search STATIC batches.cpp expression.cpp gather.cpp layout.cpp linear_forms.cpp linear_layer.cpp
                                          mapping.cpp packer.cpp placement.cpp scalars.cpp sharing.cpp)
target_link_libraries(quatrain_layout_search PUBLIC quatrain_dialects quatrain_packing)
target_compile_options(quatrain_layout_search PRIVATE -O2)

quatrain_mlir_library(quatrain_packing tracer.cpp lookup.cpp pack_batches.cpp pack_regions.cpp writer.cpp)
target_link_libraries(quatrain_packing PUBLIC quatrain_layout_search quatrain_rlwe_passes)
quatrain_tablegen(quatrain_packing Passes.td FLAGS -name=Packing ACTIONS gen-pass-decls=.h)
