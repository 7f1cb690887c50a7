#pragma once
#include "case.h"

// An object with a type of its own, so that its path can be told from others.
static sp_ref named(const char *name, size_t bytes) {
  sp_type type = {SP_ABI_VERSION, 8, name, {.size = bytes}};
  return sp_alloc(sp_type_new(&type), 0);
}
