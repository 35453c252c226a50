target_sources(quatrain_runtime PRIVATE bfv.cpp)
