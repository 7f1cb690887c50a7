seedpoint_unittest(RootsTests
  SOURCES Frames.S MapReaderTest.cpp StackRootsTest.cpp UnwindTest.cpp CodeRangesTest.cpp
  LIBRARIES seedpoint_internals)

# This one compares with LLVM's parser, which is all in headers.
if(NOT SEEDPOINT_RUNTIME_ONLY)
  seedpoint_unittest(StockMapTests SOURCES StockMapTest.cpp
    LIBRARIES seedpoint_internals)
  target_include_directories(StockMapTests SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_compile_definitions(StockMapTests PRIVATE NDEBUG
    LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING)
endif()
