cmake_minimum_required(VERSION 3.22)
project(Stack C)

set(SEEDPOINT_GIT "" CACHE STRING "Fetch Seedpoint from this git URL, instead of finding it")
if(SEEDPOINT_GIT)
  include(FetchContent)
  FetchContent_Declare(Seedpoint GIT_REPOSITORY "${SEEDPOINT_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(Seedpoint)
else()
  find_package(Seedpoint 0.1 REQUIRED)
endif()

add_executable(stack stack.c)
seedpoint_instrument(stack)

add_executable(stack-with-bug stack.c)
target_compile_definitions(stack-with-bug PRIVATE WITH_BUG)
target_compile_options(stack-with-bug PRIVATE -g)
seedpoint_instrument(stack-with-bug)

enable_testing()
add_test(NAME sweep COMMAND Seedpoint::Tool sweep --count 8 -- $<TARGET_FILE:stack>)
