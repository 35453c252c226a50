find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(
  runtime_tests
  arithmetic_test.cpp
  file_test.cpp
  garbling_test.cpp
  link_test.cpp
  machine_test.cpp
  ot_test.cpp
  session_test.cpp
  support/programs.cpp
  tally_test.cpp
  tls_test.cpp
  verifier_test.cpp
  yao_test.cpp)
target_link_libraries(runtime_tests PRIVATE quatrain_runtime GTest::gtest_main)
gtest_discover_tests(runtime_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
