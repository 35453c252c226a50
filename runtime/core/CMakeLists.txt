add_library(quatrain_wipe STATIC wipe.cpp)
target_link_libraries(quatrain_wipe PUBLIC quatrain_options)

add_library(
  quatrain_core STATIC
  container.cpp
  digest.cpp
  draft.cpp
  files.cpp
  json.cpp
  marks.cpp
  openssl.cpp
  overwrites.cpp
  parallel.cpp
  secrets.cpp
  system.cpp
  taint.cpp)
target_link_libraries(quatrain_core PUBLIC quatrain_model quatrain_wipe OpenSSL::Crypto Threads::Threads
                                    PRIVATE nlohmann_json::nlohmann_json TBB::tbb)
