target_sources(quatrain_runtime PRIVATE files.cpp roles.cpp)
