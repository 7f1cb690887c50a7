// Registers and runs stock.ll.
#include <seedpoint/gc.h>
#include <stdio.h>

extern const char __start_stock_maps[], __stop_stock_maps[];
long run(long Thousand, int Lane);

long SP_GC *make(long Value) {
  long SP_GC *Object = SP_NEW(long);
  *Object = Value;
  return Object;
}

void use(void) { sp_collect(SP_FULL); }

int main(int Count, char **Words) {
  (void)Words;
  sp_code Code = {.abi = SP_ABI_VERSION,
                  .map_format = SP_MAPS_LLVM_V3,
                  .maps = __start_stock_maps,
                  .maps_size = __stop_stock_maps - __start_stock_maps};
  if (Count == 1)
    sp_code_add(&Code);
  puts(run(1000, 1) == 321 ? "ok" : "wrong");
  sp_code_remove(&Code);
}
