# The passes, as a library for front ends that link LLVM.
file(GLOB pass_sources CONFIGURE_DEPENDS
  support/*.cpp early/*.cpp late/*.cpp verify/*.cpp maps/*.cpp)
add_library(SeedpointLLVM SHARED Pipeline.cpp ${pass_sources})
target_include_directories(SeedpointLLVM
  PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  PRIVATE . ../runtime/include)
target_include_directories(SeedpointLLVM SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_link_libraries(SeedpointLLVM PUBLIC LLVM)
target_compile_definitions(SeedpointLLVM PRIVATE SEEDPOINT_VERSION="${PROJECT_VERSION}")
# The passes spend their time inside LLVM, so more than -O1 only slows the build.
target_compile_options(SeedpointLLVM PRIVATE -fno-exceptions $<$<CONFIG:Release>:-O1>
  $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
target_precompile_headers(SeedpointLLVM PRIVATE support/LLVM.h)
set_target_properties(SeedpointLLVM PROPERTIES
  OUTPUT_NAME SeedpointLLVM-${LLVM_VERSION_MAJOR}
  CXX_VISIBILITY_PRESET hidden)

add_library(SeedpointPlugin MODULE Plugin.cpp)
add_dependencies(SeedpointPlugin SeedpointLLVM)
target_include_directories(SeedpointPlugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(SeedpointPlugin PRIVATE
  LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING=1
  SEEDPOINT_PASS_LIBRARY="$<TARGET_FILE_NAME:SeedpointLLVM>")
target_link_libraries(SeedpointPlugin PRIVATE ${CMAKE_DL_LIBS})
target_link_options(SeedpointPlugin PRIVATE LINKER:-z,defs)
set_target_properties(SeedpointPlugin PROPERTIES
  PREFIX "" OUTPUT_NAME SeedpointPlugin-${LLVM_VERSION_MAJOR}
  CXX_VISIBILITY_PRESET hidden)

foreach(part clang embed)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt")
    add_subdirectory(${part})
  endif()
endforeach()
