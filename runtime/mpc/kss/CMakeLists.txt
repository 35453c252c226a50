target_sources(
  quatrain_runtime PRIVATE
  batch.cpp
  copy.cpp
  evaluator.cpp
  findings.cpp
  generator.cpp
  hasher.cpp
  kss.cpp
  lane_machine.cpp
  party.cpp
  placement.cpp
  layout.cpp
  stream.cpp)
