#!/bin/sh
# launch.sh SEEDPOINT cc|c++ COMPILER ARGS...
# CMake puts a launcher before the compiler. This one takes the compiler's place.
tool=$1
language=$2
shift 3
exec "$tool" "$language" "$@"
