find_package(OpenSSL 3.0 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET GLOBAL gmpxx gmp)

add_library(
  quatrain_runtime STATIC
  core/container.cpp
  core/digest.cpp
  core/openssl.cpp
  vm/arithmetic.cpp
  vm/file.cpp
  vm/kernel_verifier.cpp
  vm/ports.cpp
  vm/verifier.cpp)
target_link_libraries(quatrain_runtime PUBLIC quatrain_options OpenSSL::SSL OpenSSL::Crypto PkgConfig::GMP
                                              Threads::Threads)
