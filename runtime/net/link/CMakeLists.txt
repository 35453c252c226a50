target_sources(quatrain_runtime PRIVATE frames.cpp link.cpp lobby.cpp security.cpp socket.cpp tls.cpp users.cpp)
