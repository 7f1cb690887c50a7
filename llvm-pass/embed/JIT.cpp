// Keeps the runtime's view of JIT code in step with ORC's.
//
// An object is registered once its memory is final, and before ORC gives out
// any of its symbols, so no frame of it can exist without a map. It is removed
// before ORC frees its memory, so the runtime never reads what is gone.
#include "seedpoint/JIT.h"
#include "Level.h"
#include "seedpoint/Compile.h"
#include "seedpoint/gc.h"
#include "seedpoint/llvm-c.h"

#include "llvm/ExecutionEngine/JITLink/JITLink.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/Support/TargetSelect.h"
#if LLVM_VERSION_MAJOR < 20
#include "llvm/ExecutionEngine/JITLink/EHFrameSupport.h"
#endif

#include <list>
#include <mutex>

using namespace llvm;
using namespace llvm::orc;
using jitlink::LinkGraph;

namespace {

/// Nothing refers to these sections, so the linker would drop them.
Error keepTables(LinkGraph &Graph) {
  for (StringRef Name : {SP_MAPS_SECTION, SP_GLOBALS_SECTION})
    if (jitlink::Section *Table = Graph.findSectionByName(Name))
      for (jitlink::Block *Part : Table->blocks())
        Graph.addAnonymousSymbol(*Part, 0, 0, /*IsCallable=*/false,
                                 /*IsLive=*/true);
  return Error::success();
}

/// Code generation adds a weak pointer to each personality routine. ORC would
/// share it with later objects, and go on doing so after this one is removed.
Error unsharePersonalities(LinkGraph &Graph,
                           MaterializationResponsibility &Job) {
  for (jitlink::Symbol *Symbol : Graph.defined_symbols()) {
    if (!Symbol->hasName())
      continue;
#if LLVM_VERSION_MAJOR < 20
    StringRef Name = Symbol->getName();
#else
    StringRef Name = *Symbol->getName();
#endif
    if (Name.starts_with("DW.ref.") &&
        !Job.getSymbols().contains(Job.getExecutionSession().intern(Name))) {
      Symbol->setLinkage(jitlink::Linkage::Strong);
      Symbol->setScope(jitlink::Scope::Local);
    }
  }
  return Error::success();
}

ArrayRef<char> bytesOf(LinkGraph &Graph, StringRef Name) {
  jitlink::Section *Section = Graph.findSectionByName(Name);
  if (!Section)
    return {};
  jitlink::SectionRange Range(*Section);
  return {Range.getStart().toPtr<const char *>(), Range.getSize()};
}

/// The object's whole extent, any part of which may hold a descriptor. ORC's
/// in-process memory managers give each object one contiguous allocation.
ArrayRef<char> extentOf(LinkGraph &Graph) {
  ExecutorAddr Begin(UINT64_MAX), End;
  for (jitlink::Section &Section : Graph.sections()) {
    jitlink::SectionRange Range(Section);
    if (Section.getMemLifetime() != MemLifetime::Standard || Range.empty())
      continue;
    Begin = std::min(Begin, Range.getStart());
    End = std::max(End, Range.getEnd());
  }
  if (!End)
    return {};
  return {Begin.toPtr<const char *>(), End.toPtr<const char *>()};
}

sp_code describe(LinkGraph &Graph) {
  ArrayRef<char> Maps = bytesOf(Graph, SP_MAPS_SECTION);
  ArrayRef<char> Globals = bytesOf(Graph, SP_GLOBALS_SECTION);
  ArrayRef<char> Unwind = bytesOf(Graph, ".eh_frame");
  ArrayRef<char> Extent = extentOf(Graph);
  return {.abi = SP_ABI_VERSION,
          .map_format = SP_MAPS_SEEDPOINT,
          .maps = Maps.data(),
          .maps_size = Maps.size(),
          .globals = reinterpret_cast<const sp_global *>(Globals.data()),
          .global_count = Globals.size() / sizeof(sp_global),
          .eh_frame = Unwind.data(),
          .eh_frame_size = Unwind.size(),
          .data = Extent.data(),
          .data_size = Extent.size()};
}

class CodeRegistrar : public ObjectLinkingLayer::Plugin {
public:
  void modifyPassConfig(MaterializationResponsibility &Job, LinkGraph &,
                        jitlink::PassConfiguration &Config) override {
    // First, because the layer's own pass claims every weak symbol.
    Config.PrePrunePasses.emplace(
        Config.PrePrunePasses.begin(),
        [&Job](LinkGraph &Graph) { return unsharePersonalities(Graph, Job); });
    Config.PrePrunePasses.emplace_back(keepTables);
    Config.PostFixupPasses.emplace_back([this, &Job](LinkGraph &Graph) {
      std::lock_guard Guard(Lock);
      Linking[&Job] = {describe(Graph)};
      return Error::success();
    });
  }

  Error notifyEmitted(MaterializationResponsibility &Job) override {
    Objects Linked = take(Linking, &Job);
    for (const sp_code &Code : Linked)
      sp_code_add(&Code);
    Error Failure =
        Job.withResourceKeyDo([&](ResourceKey Owner) { give(Owner, Linked); });
    // Some are left only if their tracker was removed in the meantime.
    unregister(Linked);
    return Failure;
  }

  Error notifyFailed(MaterializationResponsibility &Job) override {
    take(Linking, &Job);
    return Error::success();
  }

  Error notifyRemovingResources(JITDylib &, ResourceKey Owner) override {
    unregister(take(Registered, Owner));
    return Error::success();
  }

  void notifyTransferringResources(JITDylib &, ResourceKey To,
                                   ResourceKey From) override {
    Objects Moved = take(Registered, From);
    give(To, Moved);
  }

private:
  /// A list, because the runtime knows each sp_code by its address.
  using Objects = std::list<sp_code>;

  /// Never held across a call to the runtime, which may stop the world.
  std::mutex Lock;
  DenseMap<MaterializationResponsibility *, Objects> Linking;
  DenseMap<ResourceKey, Objects> Registered;

  template <class Key> Objects take(DenseMap<Key, Objects> &From, Key Which) {
    std::lock_guard Guard(Lock);
    Objects Taken = std::move(From[Which]);
    From.erase(Which);
    return Taken;
  }

  void give(ResourceKey Owner, Objects &Given) {
    std::lock_guard Guard(Lock);
    Objects &Owned = Registered[Owner];
    Owned.splice(Owned.end(), Given);
  }

  static void unregister(const Objects &Gone) {
    for (const sp_code &Code : Gone)
      sp_code_remove(&Code);
  }
};

Error lowerForThisProcess(Module &M, JITTargetMachineBuilder Host,
                          OptimizationLevel Level) {
  // A machine serves one thread at a time, and lookups may come from several.
  Expected<std::unique_ptr<TargetMachine>> Machine = Host.createTargetMachine();
  if (!Machine)
    return Machine.takeError();
  return seedpoint::lower(M, **Machine, Level,
                          {.MutatorOffset = sp_mutator_offset()});
}

} // namespace

std::shared_ptr<ObjectLinkingLayer::Plugin> seedpoint::createJITPlugin() {
  return std::make_shared<CodeRegistrar>();
}

std::unique_ptr<ObjectLinkingLayer>
seedpoint::createJITLinker(ExecutionSession &Session) {
  auto Linker = std::make_unique<ObjectLinkingLayer>(Session);
  Linker->addPlugin(createJITPlugin());
#if LLVM_VERSION_MAJOR < 20
  // For exceptions. Later LLJITs add this to any linker that they are given.
  Linker->addPlugin(std::make_unique<EHFrameRegistrationPlugin>(
      Session, std::make_unique<jitlink::InProcessEHFrameRegistrar>()));
#endif
  return Linker;
}

Expected<std::unique_ptr<LLJIT>> seedpoint::createJIT(OptimizationLevel Level) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  Expected<JITTargetMachineBuilder> Host =
      JITTargetMachineBuilder::detectHost();
  if (!Host)
    return Host.takeError();
  Host->setRelocationModel(Reloc::PIC_).setCodeModel(CodeModel::Small);
  if (Level == OptimizationLevel::O0)
    Host->setCodeGenOptLevel(CodeGenOptLevel::None);

  Expected<std::unique_ptr<LLJIT>> JIT =
      LLJITBuilder()
          .setJITTargetMachineBuilder(*Host)
          .setCompileFunctionCreator([](JITTargetMachineBuilder Machine) {
            return std::make_unique<ConcurrentIRCompiler>(std::move(Machine));
          })
          .setObjectLinkingLayerCreator(
              [](ExecutionSession &Session, const auto &...) {
                return createJITLinker(Session);
              })
          .create();
  if (!JIT)
    return JIT;
  (*JIT)->getIRTransformLayer().setTransform(
      [Host = *Host, Level](ThreadSafeModule Unit,
                            const auto &) -> Expected<ThreadSafeModule> {
        if (Error Failure = Unit.withModuleDo(
                [&](Module &M) { return lowerForThisProcess(M, Host, Level); }))
          return Failure;
        return Unit;
      });
  return JIT;
}

LLVMErrorRef sp_llvm_jit_new(LLVMOrcLLJITRef *Result, unsigned Number) {
  *Result = nullptr;
  Expected<OptimizationLevel> Level = seedpoint::levelNumbered(Number);
  if (!Level)
    return wrap(Level.takeError());
  Expected<std::unique_ptr<LLJIT>> JIT = seedpoint::createJIT(*Level);
  if (!JIT)
    return wrap(JIT.takeError());
  *Result = reinterpret_cast<LLVMOrcLLJITRef>(JIT->release());
  return LLVMErrorSuccess;
}
