target_sources(quatrain_runtime PRIVATE cmux.cpp rgsw.cpp sanitizer.cpp walk.cpp)
