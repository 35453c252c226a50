# Sets QUATRAIN_NVCC_WORKS. nvcc needs a g++ and a glibc that it knows, so it is tried on one of our own kernels.
if(QUATRAIN_NVCC AND NOT QUATRAIN_NVCC_WORKS)
  execute_process(
    COMMAND ${CMAKE_COMMAND} -DLAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER} -DNVCC=${QUATRAIN_NVCC}
            -DSOURCE=${PROJECT_SOURCE_DIR}/runtime/device/cuda/kernels/ring.cu -DFATBIN=${PROJECT_BINARY_DIR}/probe.fatbin
            -P ${PROJECT_SOURCE_DIR}/cmake/CompileKernels.cmake
    RESULT_VARIABLE status ERROR_VARIABLE log)
  if(status EQUAL 0)
    set(QUATRAIN_NVCC_WORKS ON CACHE INTERNAL "")
  else()
    message(WARNING "nvcc cannot compile here, so Quatrain is built without its CUDA module.\n${log}")
  endif()
endif()
