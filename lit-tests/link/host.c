// A program that knows nothing of Seedpoint loads libraries that use it.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cc -fPIC -shared -Dmain=run %S/Inputs/main.c %S/Inputs/list.c -o guest.so
// RUN: gcc %s -o host
// RUN: %stress ./host %check
//
// A program with a runtime of its own would give the process two heaps.
// RUN: %cc %s %build/lib/libseedpoint.a -o host
// RUN: not --crash ./host 2>&1 | FileCheck %s
// CHECK: error: this process has two Seedpoint runtimes, in the program and in
#include <dlfcn.h>

int main(void) {
  int Status = 0;
  for (int I = 0; I < 2; ++I) {
    void *Guest = dlopen("./guest.so", RTLD_NOW);
    Status |= ((int (*)(void))dlsym(Guest, "run"))();
    dlclose(Guest);
  }
  return Status;
}
