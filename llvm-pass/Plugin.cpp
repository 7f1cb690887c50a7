// What clang, opt, llc and lld load. It uses no LLVM symbol itself, so it loads
// into any version, and can name a mismatch where the passes would crash.
#include "llvm/Config/llvm-config.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

// A dynamic initialiser might run after load(), and wipe it.
static constinit llvm::PassPluginLibraryInfo Info{};

template <class... Values>
[[noreturn]] static void fail(const char *Format, Values... Arguments) {
  std::fputs("error: ", stderr);
  std::fprintf(stderr, Format, Arguments...);
  std::_Exit(1);
}

// A constructor, because `llc -load` calls no entry point.
__attribute__((constructor)) static void load() {
  unsigned Major = 0, Minor = 0, Patch = 0;
  using GetVersion = void(unsigned *, unsigned *, unsigned *);
  if (auto *Get =
          reinterpret_cast<GetVersion *>(dlsym(RTLD_DEFAULT, "LLVMGetVersion")))
    Get(&Major, &Minor, &Patch);
  if (!Major)
    fail(
        "this Seedpoint plugin is for LLVM %d, but its host is older or has no "
        "shared LLVM\nnote: compile with 'seedpoint cc'\n",
        LLVM_VERSION_MAJOR);
  if (Major != LLVM_VERSION_MAJOR)
    fail("this Seedpoint plugin is for LLVM %d, but was loaded into LLVM %u\n"
         "note: use the tools in 'seedpoint config --llvm-bindir', or build "
         "Seedpoint for this version\n",
         LLVM_VERSION_MAJOR, Major);

  void *Passes =
      dlopen("$ORIGIN/" SEEDPOINT_PASS_LIBRARY, RTLD_NOW | RTLD_NODELETE);
  void *Describe = Passes ? dlsym(Passes, "seedpoint_plugin_info") : nullptr;
  if (!Describe)
    fail("cannot load Seedpoint's passes: %s\n", dlerror());
  reinterpret_cast<void (*)(llvm::PassPluginLibraryInfo *)>(Describe)(&Info);
}

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return Info;
}
