# The compiler links this, and nothing of the runtime above it.
add_library(
  quatrain_vm STATIC
  constant_time.cpp
  file.cpp
  flat_code.cpp
  kernel_verifier.cpp
  lifetimes.cpp
  machine.cpp
  ports.cpp
  scan.cpp
  secrecy.cpp
  slice.cpp
  tally.cpp
  verifier.cpp)
target_link_libraries(quatrain_vm PUBLIC quatrain_core)

add_subdirectory(branching)
