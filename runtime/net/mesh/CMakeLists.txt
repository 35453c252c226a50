# toml++ is used as headers alone, so that nothing of it is needed at run time.
find_path(QUATRAIN_TOML_HEADERS toml++/toml.h REQUIRED)
target_include_directories(quatrain_runtime SYSTEM PUBLIC $<BUILD_INTERFACE:${QUATRAIN_TOML_HEADERS}>)
target_sources(quatrain_runtime PRIVATE gathering.cpp membership.cpp roster.cpp)
