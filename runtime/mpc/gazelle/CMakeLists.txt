target_sources(quatrain_runtime PRIVATE client.cpp cost.cpp gazelle.cpp party.cpp plan.cpp server.cpp)
