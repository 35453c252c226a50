target_sources(quatrain_runtime PRIVATE plain.cpp)
