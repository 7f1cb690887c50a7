#include <seedpoint/abi.h>

extern "C" __attribute__((visibility("default")))
const uint8_t sp_detached_state = SP_BLOCK_OLD | SP_BLOCK_YOUNG;
