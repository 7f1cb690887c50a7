seedpoint_unittest(ScheduleTests
  SOURCES ForkServerTest.cpp PolicyTest.cpp SettingsTest.cpp
  LIBRARIES seedpoint_schedule seedpoint_runtime_headers)

add_executable(ScheduleSubject Subject.cpp)
target_link_libraries(ScheduleSubject PRIVATE seedpoint_schedule)
set_target_properties(ScheduleSubject PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/unittests")
add_dependencies(ScheduleTests ScheduleSubject)
target_compile_definitions(ScheduleTests PRIVATE
  SUBJECT="$<TARGET_FILE:ScheduleSubject>")
