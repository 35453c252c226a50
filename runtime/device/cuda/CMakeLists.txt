# The CUDA module. nvcc compiles only the kernels, and all that runs on the host is plain C++ over the driver's API.

# Each image is a name, a source in kernels/, and the field or group that it is compiled for.
set(images sort:sort: ring:ring: lanes:lanes:)
foreach(curve bn254:Bn254 bls12_381:Bls12381 mnt4_753:Mnt4753)
  string(REGEX REPLACE "(.*):(.*)" "\\1_fr:field:\\2::Fr;\\1_g1:group:\\2::G1;\\1_g2:group:\\2::G2" three ${curve})
  list(APPEND images ${three})
endforeach()
set_property(GLOBAL PROPERTY quatrain_cuda_images ${images})

foreach(image ${images})
  string(REGEX MATCH "^([^:]*):([^:]*):(.*)" _ ${image})
  set(name ${CMAKE_MATCH_1})
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/kernels/${CMAKE_MATCH_2}.cu)
  set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin)
  add_custom_command(
    OUTPUT ${fatbin}
    COMMAND ${CMAKE_COMMAND} -DLAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER} -DNVCC=${QUATRAIN_NVCC} -DSOURCE=${source}
            -DSUBJECT=${CMAKE_MATCH_3} -DFATBIN=${fatbin} -P ${PROJECT_SOURCE_DIR}/cmake/CompileKernels.cmake
    DEPENDS ${source} ${PROJECT_SOURCE_DIR}/cmake/CompileKernels.cmake ${QUATRAIN_NVCC}
    DEPFILE ${fatbin}.d
    COMMENT "Compiling the kernels of ${name}"
    VERBATIM)
  list(APPEND fatbins ${fatbin})
  string(APPEND embedded "EMBED(${name}, R\"(\"${fatbin}\")\")\n")
  string(APPEND listed "{\"${name}\", quatrain_image_${name}}, ")
endforeach()
configure_file(images.cpp.in images.cpp @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/images.cpp PROPERTIES OBJECT_DEPENDS "${fatbins}")

find_package(Threads REQUIRED)
file(REAL_PATH ${QUATRAIN_NVCC} nvcc)
cmake_path(GET nvcc PARENT_PATH nvcc_folder)
find_path(QUATRAIN_CUDA_INCLUDE cuda.h HINTS ${nvcc_folder}/../include ${nvcc_folder}/../targets/x86_64-linux/include REQUIRED)

# The tests compile `quatrain_cuda_host` a second time, under ASan, and share this with it.
add_library(quatrain_cuda_base STATIC ${CMAKE_CURRENT_BINARY_DIR}/images.cpp ../../crypto/garbling/circuit.cpp)
target_link_libraries(quatrain_cuda_base PUBLIC quatrain_device quatrain_lattice quatrain_math Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(quatrain_cuda_base SYSTEM PUBLIC ${QUATRAIN_CUDA_INCLUDE})

add_library(
  quatrain_cuda_host STATIC
  bls12_381.cpp
  bn254.cpp
  card.cpp
  card_lanes.cpp
  card_ring.cpp
  copier.cpp
  driver.cpp
  exercises.cpp
  levels.cpp
  machine.cpp
  mnt4_753.cpp
  multiples.cpp
  pool.cpp
  queue.cpp
  sums.cpp)
target_link_libraries(quatrain_cuda_host PUBLIC quatrain_cuda_base)

add_library(quatrain_cuda MODULE module.cpp)
target_link_libraries(quatrain_cuda PRIVATE quatrain_cuda_host)
target_link_options(quatrain_cuda PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
# The runtime looks for it beside the file that holds the runtime's own code.
if(TARGET quatrain_c)
  install(TARGETS quatrain_cuda LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} OPTIONAL)
endif()
if(SKBUILD)
  install(TARGETS quatrain_cuda LIBRARY DESTINATION quatrain)
elseif(QUATRAIN_PYTHON)
  set_target_properties(quatrain_cuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_SOURCE_DIR}/frontend/quatrain)
else()
  set_target_properties(quatrain_cuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endif()
