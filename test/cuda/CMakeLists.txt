if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  return()
endif()

add_library(cuda_comparisons STATIC comparisons.cpp)
target_link_libraries(cuda_comparisons PUBLIC quatrain_proof_kernels quatrain_cuda_base)

add_library(cuda_benchmarks STATIC benchmarks.cpp)
target_link_libraries(cuda_benchmarks PUBLIC quatrain_proof_kernels quatrain_cuda_base)

# What on_card.sh runs. Its twin for garbling is the AES-NI engine, which needs no library.
set(garbling ${PROJECT_SOURCE_DIR}/runtime/crypto/garbling)
add_executable(cuda_check check.cpp ${garbling}/aesni_engine.cpp ${garbling}/lane_kernels.cpp ${garbling}/lanes.cpp)
set_source_files_properties(${garbling}/aesni_engine.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;-maes")
target_link_libraries(cuda_check PRIVATE cuda_benchmarks cuda_comparisons quatrain_cuda_host)
add_dependencies(cuda_check quatrain_cuda)

add_executable(cuda_protocols protocols.cpp)
target_link_libraries(cuda_protocols PRIVATE quatrain_options quatrain_c)

# The emulation: the same kernels and the same host code, under ASan, over a stand-in for the driver.
add_library(cuda_sanitized INTERFACE)
target_compile_options(cuda_sanitized INTERFACE -O1 -fsanitize=address,shift,bounds -fno-sanitize-recover=all)
target_link_options(cuda_sanitized INTERFACE -fsanitize=address,shift,bounds)
target_link_libraries(cuda_sanitized INTERFACE quatrain_cuda_base)

get_target_property(host_sources quatrain_cuda_host SOURCES)
list(TRANSFORM host_sources PREPEND ${PROJECT_SOURCE_DIR}/runtime/device/cuda/)
add_library(cuda_emulation OBJECT ${host_sources} emulation/driver.cpp emulation/grid.cpp)
find_package(GTest REQUIRED)
target_link_libraries(cuda_emulation PUBLIC cuda_sanitized GTest::gtest_main)
# The host code finds the stand-in by `dlsym`.
target_link_options(cuda_emulation INTERFACE "LINKER:--export-dynamic-symbol=cu*")

add_executable(cuda_tests kernels_test.cpp machine_test.cpp protocols_test.cpp ../runtime/support/circuits.cpp
                          ../runtime/support/programs.cpp)
target_link_libraries(cuda_tests PRIVATE cuda_emulation cuda_benchmarks cuda_comparisons quatrain_groth16)
gtest_discover_tests(cuda_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

# The same, but its kernels are the PTX that nvcc wrote, translated to C++.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
cmake_path(REPLACE_FILENAME QUATRAIN_NVCC cuobjdump OUTPUT_VARIABLE cuobjdump)
add_executable(ptx_tests ptx_test.cpp)
target_link_libraries(ptx_tests PRIVATE cuda_emulation)
gtest_discover_tests(ptx_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

get_property(images GLOBAL PROPERTY quatrain_cuda_images)
foreach(image ${images})
  string(REGEX MATCH "^([^:]*):([^:]*):(.*)" _ ${image})
  set(target emulated_${CMAKE_MATCH_1})
  set(source ${PROJECT_SOURCE_DIR}/runtime/device/cuda/kernels/${CMAKE_MATCH_2}.cu)
  add_library(${target} OBJECT ${source})
  set_source_files_properties(${source} PROPERTIES LANGUAGE CXX)
  target_compile_definitions(${target} PRIVATE QUATRAIN_IMAGE="${CMAKE_MATCH_1}" QUATRAIN_SUBJECT=${CMAKE_MATCH_3})
  target_compile_options(${target} PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/emulation/grid.h -Wno-unknown-pragmas -Wno-pass-failed)
  target_link_libraries(${target} PRIVATE cuda_sanitized)
  target_link_libraries(cuda_tests PRIVATE ${target})

  set(fatbin ${PROJECT_BINARY_DIR}/runtime/device/cuda/${CMAKE_MATCH_1}.fatbin)
  set(translated ${CMAKE_CURRENT_BINARY_DIR}/${CMAKE_MATCH_1}_ptx.cpp)
  add_custom_command(
    OUTPUT ${translated}
    COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/translate_ptx.py ${cuobjdump} ${fatbin} ${translated}
    DEPENDS quatrain_cuda_base ${fatbin} ${PROJECT_SOURCE_DIR}/scripts/translate_ptx.py
    VERBATIM)
  target_sources(ptx_tests PRIVATE ${translated})
  set_source_files_properties(${translated} PROPERTIES COMPILE_OPTIONS "-O0;-w;-fno-sanitize=all")
endforeach()
