target_sources(quatrain_runtime PRIVATE base.cpp checked.cpp iknp.cpp ot.cpp random.cpp)
