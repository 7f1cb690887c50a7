cmake_minimum_required(VERSION 3.22)
project(FrontEnds C CXX)

find_package(Seedpoint REQUIRED COMPONENTS LLVM)

# Seedpoint::LLVM alone is enough to write object files.
add_executable(c-api c-api.c)
target_link_libraries(c-api PRIVATE Seedpoint::JIT)

add_executable(jit jit.cpp)
target_link_libraries(jit PRIVATE Seedpoint::JIT)
