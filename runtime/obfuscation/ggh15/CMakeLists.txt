target_sources(
  quatrain_runtime PRIVATE
  blas.cpp
  edge.cpp
  folder.cpp
  gaussian.cpp
  ggh15.cpp
  matrix.cpp
  node.cpp
  obfuscator.cpp
  trapdoor.cpp)
