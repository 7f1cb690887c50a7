# Two libraries, because only a JIT wants the runtime in the compiler's process.
add_library(SeedpointCompile SHARED Compile.cpp)
target_link_libraries(SeedpointCompile PUBLIC SeedpointLLVM LLVM)
target_include_directories(SeedpointCompile PUBLIC ../include)
target_include_directories(SeedpointCompile SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})

add_library(SeedpointJIT SHARED JIT.cpp)
target_link_libraries(SeedpointJIT PUBLIC SeedpointCompile seedpoint_shared)

foreach(name Compile JIT)
  set_target_properties(Seedpoint${name} PROPERTIES
    OUTPUT_NAME Seedpoint${name}-${LLVM_VERSION_MAJOR}
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endforeach()
add_library(Seedpoint::LLVM ALIAS SeedpointCompile)
add_library(Seedpoint::JIT ALIAS SeedpointJIT)
