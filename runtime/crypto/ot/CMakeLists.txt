target_sources(quatrain_runtime PRIVATE base.cpp checked.cpp extension.cpp)
