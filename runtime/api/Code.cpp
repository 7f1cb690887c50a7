// Registers images and code made at run time.

#include "roots/Code.h"
#include "base/Export.h"
#include "base/Print.h"
#include "collect/Startup.h"
#include "collect/Unload.h"
#include "roots/Registry.h"
#include "schedule/Schedule.h"
#include "threads/Thread.h"

using namespace seedpoint;

SP_EXPORT void sp_image_add(const sp_image *Image, const sp_mutator *Mutator) {
  checkOneRuntime();
  startRuntime();
  addImage(*Image);
  SP_CHECK(Mutator == &sp_mutator_v1,
           "the image at %s does not share " SP_MUTATOR_SYMBOL " with the "
           "runtime. Let the program export that symbol (a version script may "
           "hide it), and link every image with the same libseedpoint.so",
           CodeName(reinterpret_cast<uintptr_t>(Image)).str());
}

SP_EXPORT void sp_image_remove(const sp_image *Image) {
  uintptr_t Begin, End;
  if (!isBeingUnloaded(*Image, Begin, End))
    return;
  retireImageData(Begin, End);
  removeCode(Image);
  schedule::forgetCode();
}

SP_EXPORT void sp_code_add(const sp_code *Code) {
  SP_CHECK(Code, "sp_code_add: the code is null");
  checkOneRuntime();
  startRuntime();
  addCode(*Code);
}

SP_EXPORT void sp_code_remove(const sp_code *Code) {
  SP_CHECK(isRegistered(Code),
           "sp_code_remove: this code was not added, or was removed already");
  if (uintptr_t Data = addressOf(Code->data); Code->data_size)
    retireImageData(Data, Data + Code->data_size);
  removeCode(Code);
  schedule::forgetCode();
}
