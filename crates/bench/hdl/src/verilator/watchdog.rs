//! Nothing can interrupt a model, so an evaluation that never ends must end the process.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Once, PoisonError, Weak};
use std::time::Duration;

/// Looks are counted rather than timed, so that a process which is suspended is not blamed.
const LOOKS: u32 = 20;
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);

/// Each model, with its beats at the last look, and how many looks have found it in that evaluation.
static WATCHED: Mutex<Vec<(Weak<Pulse>, u64, u32)>> = Mutex::new(Vec::new());

/// The signs of life of one model.
#[derive(Debug)]
pub(super) struct Pulse {
    design: String,
    /// It is odd during an evaluation.
    beats: AtomicU64,
    nanoseconds: AtomicU64,
}

impl Pulse {
    pub fn new(design: &str) -> Arc<Self> {
        static START: Once = Once::new();
        START.call_once(|| drop(std::thread::spawn(watch)));
        let pulse = Arc::new(Self { design: design.into(), beats: 0.into(), nanoseconds: 0.into() });
        WATCHED.lock().unwrap_or_else(PoisonError::into_inner).push((Arc::downgrade(&pulse), 0, 0));
        pulse
    }

    /// Runs an evaluation at this time. Only one thread has the model.
    #[inline(always)]
    pub fn during<R>(&self, nanoseconds: u64, evaluate: impl FnOnce() -> R) -> R {
        let beats = self.beats.load(Relaxed);
        self.nanoseconds.store(nanoseconds, Relaxed);
        self.beats.store(beats + 1, Relaxed);
        let result = evaluate();
        self.beats.store(beats + 2, Relaxed);
        result
    }
}

fn watch() {
    loop {
        std::thread::sleep(BETWEEN_LOOKS);
        WATCHED.lock().unwrap_or_else(PoisonError::into_inner).retain_mut(|(pulse, last, looks)| {
            let Some(pulse) = pulse.upgrade() else { return false };
            let beats = pulse.beats.load(Relaxed);
            *looks = if std::mem::replace(last, beats) == beats && beats % 2 == 1 { *looks + 1 } else { 0 };
            if *looks == LOOKS {
                eprintln!(
                    "error: {}: it has been at {} ns of its own time for {LOOKS} s. Look for a `while`, `for` or \
                     `forever` loop that never ends",
                    pulse.design,
                    pulse.nanoseconds.load(Relaxed)
                );
                std::process::exit(2);
            }
            true
        });
    }
}
