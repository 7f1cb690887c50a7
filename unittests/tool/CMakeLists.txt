if(SEEDPOINT_RUNTIME_ONLY)
  return()
endif()
set(tool "${PROJECT_SOURCE_DIR}/utils/seedpoint")
seedpoint_unittest(MinimizeTest
  SOURCES MinimizeTest.cpp "${tool}/shrink/Minimize.cpp")
target_include_directories(MinimizeTest PRIVATE "${tool}")
