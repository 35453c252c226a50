target_sources(quatrain_runtime PRIVATE diagram.cpp plan.cpp ports.cpp transitions.cpp)
