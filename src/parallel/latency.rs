//! How long a thread that is awake takes to join a job, which decides how small a job is worth sharing.
//!
//! It is five times as long between the dies of a processor as within one, and a host may move its threads at any time.
//! wasm has no clock, so the unit is a spin: one look at a word in cache.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::Padded;

/// About the spins between dies. The caller waits no longer, and assumes as many until it knows better.
const MOST_SPINS: usize = 640;
/// The jobs from one sample to the next, as each idles the caller.
const INTERVAL: usize = 16;

/// A moving average of the samples, and the count of jobs. Only a caller that has the board writes them.
static STATE: Padded<[AtomicUsize; 2]> = Padded([AtomicUsize::new(MOST_SPINS), AtomicUsize::new(0)]);

pub(super) fn spins() -> usize {
    STATE.0[0].load(Relaxed)
}

/// Whether the threads seem to share no cache.
pub(super) fn is_long() -> bool {
    spins() > 2 * MOST_SPINS / 3
}

/// Now and then, times how soon a thread takes the `next_slot` of a job that has just been posted.
pub(super) fn sample(next_slot: &AtomicUsize) {
    let [average, jobs] = &STATE.0;
    if jobs.fetch_add(1, Relaxed).is_multiple_of(INTERVAL) {
        let sample = (0..MOST_SPINS).find(|_| next_slot.load(Relaxed) > 1).unwrap_or(MOST_SPINS);
        average.store((3 * spins() + sample) / 4, Relaxed);
    }
}
