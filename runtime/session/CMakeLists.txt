target_sources(quatrain_runtime PRIVATE peer_record.cpp protocol.cpp rehearsal.cpp session.cpp)
