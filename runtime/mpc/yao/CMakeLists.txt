target_sources(quatrain_runtime PRIVATE evaluator.cpp garbler.cpp party.cpp yao.cpp)
