file(GLOB_RECURSE sources CONFIGURE_DEPENDS analysis/*.cpp boolean/*.cpp bytecode/*.cpp constraint/*.cpp poly/*.cpp
     primitives/*.cpp quat/*.cpp trace/*.cpp)
quatrain_mlir_library(quatrain_passes ${sources} refusal.cpp)
target_link_libraries(quatrain_passes PUBLIC quatrain_dialects quatrain_vm)
quatrain_tablegen(quatrain_passes quat/Passes.td FLAGS -name=Quat ACTIONS gen-pass-decls=.h)
quatrain_tablegen(quatrain_passes boolean/Passes.td FLAGS -name=Boolean ACTIONS gen-pass-decls=.h)
quatrain_tablegen(quatrain_passes constraint/Passes.td FLAGS -name=Constraint ACTIONS gen-pass-decls=.h)
quatrain_tablegen(quatrain_passes poly/Passes.td FLAGS -name=Poly ACTIONS gen-pass-decls=.h)
quatrain_tablegen(quatrain_passes primitives/Passes.td FLAGS -name=Primitive ACTIONS gen-pass-decls=.h)

add_subdirectory(branching)
add_subdirectory(native)
add_subdirectory(packing)
add_subdirectory(rlwe)
