#include "arch/x86_64/QuietLayout.h"

#include "inspect/Recorder.h"
#include "schedule/Thread.h"
#include "threads/Thread.h"

namespace seedpoint {

static_assert(MUTATOR_POLL == offsetof(sp_mutator, poll));
static_assert(POLL_TO_COUNT == PollToCount);

static_assert(TYPE_HEAD_SIZE == offsetof(sp_type, head.size));
static_assert(TYPE_ELEMENT_SIZE == offsetof(sp_type, element.size));
static_assert(INLINE_MAX_BYTES == SP_INLINE_MAX_BYTES);
static_assert(HEADER_ARRAY == SP_HEADER_ARRAY);
static_assert(LENGTH_TAG == SP_LENGTH_TAG && SP_LENGTH_SHIFT == 3);
static_assert(BlockSlack >= 32, "payloads are cleared 32 bytes at a time");

static_assert(THREAD_BUFFER_LIMIT == offsetof(Thread, Buffer.Limit));
static_assert(THREAD_INHIBITED == offsetof(Thread, Inhibited));

namespace schedule {

static_assert(SCHEDULE_SAFEPOINTS == offsetof(Thread, Safepoints));
static_assert(SCHEDULE_POLLS == offsetof(Thread, Polls));
static_assert(SCHEDULE_BYTES == offsetof(Thread, Bytes));
static_assert(SCHEDULE_NEXT_CHOSEN == offsetof(Thread, NextChosen));
static_assert(CALLER_FRAMES == ContextFrames - 1);

struct QuietLayout {
  static constexpr size_t Table = offsetof(Thread, Contexts);
  static_assert(SCHEDULE_CACHES == Table + offsetof(ContextTable, Cached));
  static_assert(SCHEDULE_DEPTH == Table + offsetof(ContextTable, Depth));
  static_assert(KEY_MULTIPLIER == ContextTable::extend(0, 1));
  static_assert(SHAPE_COUNT == ContextTable::ShapeCount);
  static_assert(QUIET_BITS == ContextTable::QuietBits);
  static_assert(SHAPE_COUNT * WordBytes ==
                offsetof(ContextTable::Caches, Quiet));
};

} // namespace schedule

static_assert(RECORDER_ROOM == offsetof(detect::Recorder, Room));
static_assert(RECORDER_SITES == offsetof(detect::Recorder, Sites));
static_assert(1 << SITE_SHIFT == sizeof(detect::Site));
static_assert(SITE_BEGIN == offsetof(detect::Site, Begin));
static_assert(SITE_BYTES == offsetof(detect::Site, Bytes));
static_assert(SITE_TYPE == offsetof(detect::Site, Type));
static_assert(SITE_PC == offsetof(detect::Site, PC));

} // namespace seedpoint
