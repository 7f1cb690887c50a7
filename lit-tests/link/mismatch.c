// Parts that do not belong together give an error, not a later crash.
//
// RUN: not clang -I %build/include -I %inputs -c %S/Inputs/main.c -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PLUGIN
// PLUGIN: SP_NEW and SP_TYPE need the Seedpoint plugin: compile with 'seedpoint cc'
//
// RUN: %cc %s -o %t
// RUN: not --crash %t 2>&1 | FileCheck %s --check-prefix=ABI
// ABI: error: the image at {{.*}} was compiled for ABI version 3, but this runtime has version 4: rebuild
#include <seedpoint/gc.h>

int main(void) {
  static const sp_image Old = {.abi = SP_IMAGE_VERSION - 1};
  sp_image_add(&Old, NULL);
}
