target_sources(quatrain_runtime PRIVATE writer.cpp)
