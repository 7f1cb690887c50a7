# The checks that need the source, because IR no longer shows what they look for.
# It links nothing: the clang that loads it supplies every symbol.
add_library(SeedpointClang MODULE Plugin.cpp)
target_include_directories(SeedpointClang SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_include_directories(SeedpointClang PRIVATE ..
  "${PROJECT_SOURCE_DIR}/runtime/include")
# gcc inlines clang's lazy pointers and then warns, wrongly, of a null one.
target_compile_options(SeedpointClang PRIVATE -fno-rtti -fno-exceptions
  $<$<CXX_COMPILER_ID:GNU>:-Wno-nonnull>
  $<$<NOT:$<CONFIG:Debug>>:-O1>)
set_target_properties(SeedpointClang PROPERTIES PREFIX ""
  OUTPUT_NAME "SeedpointClang-${LLVM_VERSION_MAJOR}" VISIBILITY_INLINES_HIDDEN ON)
