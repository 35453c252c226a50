target_sources(quatrain_runtime PRIVATE frames.cpp identity.cpp link.cpp lobby.cpp security.cpp socket.cpp tls.cpp users.cpp)
