use std::sync::{mpsc, Arc, Barrier, Mutex};
use std::{thread, time::Duration};

extern "C" {
    fn sp_schedule_poll() -> i32;
    fn sp_schedule_collected(objects: usize);
}

fn poll() {
    unsafe {
        if sp_schedule_poll() != 0 {
            sp_schedule_collected(1);
        }
    }
}

fn main() {
    let (sender, receiver) = mpsc::sync_channel(2);
    let shared = Arc::new((Mutex::new(0), Barrier::new(3)));
    for name in ['a', 'b', 'c'] {
        let (sender, shared) = (sender.clone(), shared.clone());
        thread::spawn(move || {
            shared.1.wait();
            for _ in 0..30 {
                let mut count = shared.0.lock().unwrap();
                poll();
                *count += 1;
                drop(count);
                sender.send(name).unwrap();
            }
        });
    }
    drop(sender);
    let order: String = receiver.iter().collect();
    thread::sleep(Duration::from_millis(1));
    assert_eq!(*shared.0.lock().unwrap(), order.len());
    println!("{order}\nok");
}
