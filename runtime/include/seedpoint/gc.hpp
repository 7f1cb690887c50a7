// Seedpoint's collector for C++. docs/cpp.md is the guide.
#ifndef SEEDPOINT_GC_HPP
#define SEEDPOINT_GC_HPP

#include <seedpoint/gc.h>
#include <seedpoint/scopes.hpp>

// These rely on the plugin for their layouts, roots and barriers.
#if __cplusplus >= 201703L && defined(__clang__) && !defined(SP_PLAIN_POINTERS)
#include <seedpoint/containers.hpp>
#include <seedpoint/objects.hpp>
#endif

#endif
