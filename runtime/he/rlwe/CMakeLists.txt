target_sources(quatrain_runtime PRIVATE context.cpp evaluator.cpp keys.cpp packing.cpp product.cpp roles.cpp values.cpp)
