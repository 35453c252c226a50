target_sources(quatrain_runtime PRIVATE latest.cpp peer_record.cpp protocol.cpp rehearsal.cpp session.cpp)
