quatrain_mlir_library(
  quatrain_passes
  analysis/affine_index.cpp
  analysis/call_graph.cpp
  analysis/data_flow.cpp
  analysis/intervals.cpp
  analysis/min_cut.cpp
  analysis/range_analysis.cpp
  analysis/stage_analysis.cpp
  analysis/work.cpp
  boolean/column_sum.cpp
  boolean/find_selections.cpp
  boolean/form_kernels.cpp
  boolean/form_lanes.cpp
  boolean/gadgets.cpp
  boolean/hoist_local.cpp
  boolean/kernel_table.cpp
  boolean/least_ands.cpp
  boolean/netlist.cpp
  boolean/place_shares.cpp
  boolean/products.cpp
  boolean/quotients.cpp
  boolean/rewrite_cuts.cpp
  boolean/schedule.cpp
  boolean/seal_inputs.cpp
  boolean/sum_trees.cpp
  bytecode/bytecode.cpp
  bytecode/early_exit.cpp
  constraint/defer_wraps.cpp
  constraint/lower_to_terms.cpp
  poly/balance_extremes.cpp
  poly/encrypt_inputs.cpp
  poly/factor_products.cpp
  poly/halves.cpp
  poly/holders.cpp
  poly/lower.cpp
  poly/partition.cpp
  poly/polynomials.cpp
  poly/spread_accesses.cpp
  poly/tabulate.cpp
  primitives/claim_products.cpp
  primitives/expand_primitives.cpp
  primitives/find_products.cpp
  quat/annotate.cpp
  quat/builder.cpp
  quat/contract_arrays.cpp
  quat/expand_accesses.cpp
  quat/expand_arithmetic.cpp
  quat/expand_field.cpp
  quat/flatten_conditions.cpp
  quat/forward_stores.cpp
  quat/gather_failure.cpp
  quat/hoist_invariants.cpp
  quat/inline_calls.cpp
  quat/narrow_widths.cpp
  quat/remove_dead.cpp
  quat/secret_loads.cpp
  quat/simplify.cpp
  quat/unroll_loops.cpp
  quat/validate.cpp
  refusal.cpp
  trace/tracer.cpp)
target_link_libraries(quatrain_passes PUBLIC quatrain_dialects quatrain_vm)
quatrain_tablegen(quatrain_passes quat/Passes.td FLAGS -name=Quat ACTIONS gen-pass-decls=.h)
quatrain_tablegen(quatrain_passes boolean/Passes.td FLAGS -name=Boolean ACTIONS gen-pass-decls=.h)
quatrain_tablegen(quatrain_passes constraint/Passes.td FLAGS -name=Constraint ACTIONS gen-pass-decls=.h)
quatrain_tablegen(quatrain_passes poly/Passes.td FLAGS -name=Poly ACTIONS gen-pass-decls=.h)
quatrain_tablegen(quatrain_passes primitives/Passes.td FLAGS -name=Primitive ACTIONS gen-pass-decls=.h)

add_subdirectory(branching)
add_subdirectory(packing)
add_subdirectory(rlwe)
