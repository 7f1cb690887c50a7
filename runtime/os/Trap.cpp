// Reads a signal's machine context.
#include "os/Signals.h"

#include <string.h>
#include <ucontext.h>

namespace seedpoint {
namespace {

bool isNear(uintptr_t A, uintptr_t B, uintptr_t Distance) {
  return A - B + Distance <= 2 * Distance;
}

} // namespace

#if defined(__x86_64__)

uintptr_t Trap::pc() const { return Context->uc_mcontext.gregs[REG_RIP]; }
uintptr_t Trap::sp() const { return Context->uc_mcontext.gregs[REG_RSP]; }

const char *Trap::accessName() const {
  constexpr greg_t PageFault = 14, WasWrite = 2;
  const greg_t *Registers = Context->uc_mcontext.gregs;
  if (Registers[REG_TRAPNO] != PageFault)
    return "access";
  return Registers[REG_ERR] & WasWrite ? "write" : "read";
}

bool Trap::usedAsAddress(uintptr_t Word, uintptr_t Reach) const {
  // The processor does not give an address that is not canonical.
  if (Info->si_code != SI_KERNEL)
    return false;
  for (int Register = REG_R8; Register <= REG_RIP; ++Register)
    if (isNear(Context->uc_mcontext.gregs[Register], Word, Reach))
      return true;
  return false;
}

bool Trap::canStep() { return true; }

void Trap::setStepping(bool On) const {
  constexpr greg_t TrapFlag = 0x100;
  greg_t &Flags = Context->uc_mcontext.gregs[REG_EFL];
  Flags = On ? Flags | TrapFlag : Flags & ~TrapFlag;
}

#else

uintptr_t Trap::pc() const { return Context->uc_mcontext.pc; }
uintptr_t Trap::sp() const { return Context->uc_mcontext.sp; }

const char *Trap::accessName() const {
  // The kernel appends records; one may hold the exception syndrome register.
  constexpr uint32_t SyndromeMagic = 0x45535201;
  constexpr uint64_t WasWrite = 1 << 6;
  struct {
    uint32_t Magic, Size;
    uint64_t Syndrome;
  } Record;
  const auto &Space = Context->uc_mcontext.__reserved;
  for (size_t At = 0; At + sizeof Record <= sizeof Space; At += Record.Size) {
    memcpy(&Record, Space + At, sizeof Record);
    if (Record.Magic == SyndromeMagic)
      return Record.Syndrome & WasWrite ? "write" : "read";
    if (!Record.Size)
      break;
  }
  return "access";
}

bool Trap::usedAsAddress(uintptr_t Word, uintptr_t Reach) const {
  // An address's top byte is ignored, and is not reported.
  return isNear(address() << 8, Word << 8, Reach << 8);
}

bool Trap::canStep() { return false; }

void Trap::setStepping(bool) const {}

#endif

} // namespace seedpoint
