# Gives a project that adds this one as a subdirectory, as FetchContent does,
# the names that find_package(Seedpoint) gives. llvm-pass/embed adds the rest.
add_library(Seedpoint::Runtime ALIAS seedpoint_shared)
add_library(Seedpoint::RuntimeStatic ALIAS seedpoint_static)
add_library(Seedpoint::Schedule ALIAS seedpoint_schedule)
include("${CMAKE_CURRENT_LIST_DIR}/package/SeedpointInstrument.cmake")

if(TARGET seedpoint)
  add_executable(Seedpoint::Tool ALIAS seedpoint)
  set_property(GLOBAL PROPERTY SEEDPOINT_TOOL "${PROJECT_BINARY_DIR}/bin/seedpoint")
  set_property(GLOBAL PROPERTY SEEDPOINT_PASSES
    "${PROJECT_BINARY_DIR}/lib/libSeedpointLLVM-${LLVM_VERSION_MAJOR}.so")
  # A target of its own, because Ninja compiles a target's sources without
  # waiting for the libraries that it depends on to be linked.
  add_custom_target(seedpoint_compiler)
  add_dependencies(seedpoint_compiler
    seedpoint SeedpointPlugin SeedpointLLVM SeedpointClang)
endif()
