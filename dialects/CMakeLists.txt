quatrain_mlir_library(
  quatrain_dialects
  boolean/boolean.cpp
  branching/branching.cpp
  branching/syntax.cpp
  constraint/constraint.cpp
  constraint/table.cpp
  constraint/table_syntax.cpp
  poly/poly.cpp
  quat/folders.cpp
  quat/numbers.cpp
  quat/primitive.cpp
  quat/quat.cpp
  rlwe/rlwe.cpp)
target_link_libraries(quatrain_dialects PUBLIC quatrain_model)
foreach(dialect quat boolean constraint poly rlwe)
  quatrain_tablegen(
    quatrain_dialects ${dialect}/${dialect}.td
    ACTIONS gen-dialect-decls=_dialect.h gen-dialect-defs=_dialect.cpp gen-typedef-decls=_types.h
            gen-typedef-defs=_types.cpp gen-op-decls=_ops.h gen-op-defs=_ops.cpp)
endforeach()
quatrain_tablegen(quatrain_dialects quat/primitive.td FLAGS -I. "-op-include-regex=primitive|yield"
                  ACTIONS gen-op-decls=_ops.h gen-op-defs=_ops.cpp)
quatrain_tablegen(quatrain_dialects constraint/constraint.td ACTIONS gen-attrdef-decls=_attributes.h gen-attrdef-defs=_attributes.cpp)
quatrain_tablegen(
  quatrain_dialects branching/branching.td
  ACTIONS gen-dialect-decls=_dialect.h gen-dialect-defs=_dialect.cpp gen-op-decls=_ops.h gen-op-defs=_ops.cpp)
