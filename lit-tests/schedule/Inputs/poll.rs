use std::hint::black_box;

extern "C" {
    fn sp_schedule_poll() -> i32;
    fn sp_schedule_collected(objects: usize);
}

fn overflow(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX {
        return 0;
    }
    black_box(overflow(depth + 1)) + 1
}

fn main() {
    for _ in 0..104 {
        // SAFETY: neither function touches the caller's memory.
        unsafe {
            if sp_schedule_poll() != 0 {
                sp_schedule_collected(1);
            }
        }
    }
    match std::env::args().nth(1).as_deref() {
        Some("overflow") => println!("{}", overflow(0)),
        // SAFETY: none; this is the crash under test.
        Some("null") => unsafe { black_box(8 as *mut u64).write_volatile(1) },
        _ => {}
    }
}
