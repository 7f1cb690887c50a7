// Times OCaml's minor collections and major slices through its runtime's hooks.
#include "pause.h"

#include <caml/misc.h>

__attribute__((constructor)) static void install_hooks(void) {
  caml_minor_gc_begin_hook = caml_major_slice_begin_hook = pause_begin;
  caml_minor_gc_end_hook = caml_major_slice_end_hook = pause_end;
}
