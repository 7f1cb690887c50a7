cmake_minimum_required(VERSION 3.22)
project(Seedpoint VERSION 0.1.0 LANGUAGES C CXX ASM
  DESCRIPTION "A precise, moving collector for LLVM languages, with seeded GC bug hunting")

set(LLVM_VERSION "" CACHE STRING "LLVM major version: 22 or 19 (default: the newest installed)")
set(SEEDPOINT_CROSS "" CACHE STRING "Also build the runtime for this triple, such as aarch64-linux-gnu")
option(SEEDPOINT_RUNTIME_ONLY "Build only the runtime, which needs no LLVM" OFF)
option(SEEDPOINT_TESTS "Build the tests" OFF)
option(SEEDPOINT_ASSERTIONS "Have the runtime check its own invariants" OFF)
option(SEEDPOINT_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${SEEDPOINT_WERROR}>:-Werror>)

# The build folder has the shape of an installed prefix, so the tool finds its
# parts in the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/../lib")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/runtime/include/seedpoint"
  "${PROJECT_BINARY_DIR}/include/seedpoint" SYMBOLIC)

add_subdirectory(runtime)
if(NOT SEEDPOINT_RUNTIME_ONLY)
  include(utils/cmake/FindSupportedLLVM.cmake)
  add_subdirectory(llvm-pass)
  add_subdirectory(utils/seedpoint)
endif()
include(utils/cmake/Targets.cmake)

# A project that fetches Seedpoint wants neither Lox nor our install rules.
if(PROJECT_IS_TOP_LEVEL)
  if(NOT SEEDPOINT_RUNTIME_ONLY)
    add_subdirectory(utils/lox)
  endif()
  include(utils/cmake/Install.cmake)
endif()

if(SEEDPOINT_TESTS)
  enable_testing()
  add_subdirectory(unittests)
  if(NOT SEEDPOINT_RUNTIME_ONLY)
    add_subdirectory(lit-tests)
  endif()
endif()

if(SEEDPOINT_CROSS)
  include(utils/cmake/Cross.cmake)
endif()
