//! How long a thread that is awake takes to join a job, which decides how small a job is worth sharing.
//!
//! It is five times as long between the dies of a processor as within one, and a host may move its threads at any time.
//! wasm has no clock, so the unit is a spin: one look at a word in cache.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::Padded;

/// About the spins within a die, and between two. The caller waits no longer than that, and at first assumes as many.
const USUAL_SPINS: usize = 128;
const MOST_SPINS: usize = 640;
/// The jobs from one sample to the next, as each idles the caller.
const INTERVAL: usize = 16;
/// How many jobs have to run alone for the average to lose a spin.
const FADING: usize = 4;

/// A moving average of the samples, and counts of the jobs that were shared and that ran alone.
/// Callers that race for them lose no more than a sample.
static STATE: Padded<[AtomicUsize; 3]> =
    Padded([AtomicUsize::new(MOST_SPINS), AtomicUsize::new(0), AtomicUsize::new(0)]);

pub(super) fn spins() -> usize {
    STATE.0[0].load(Relaxed)
}

/// Whether the threads seem to share no cache.
pub(super) fn is_long() -> bool {
    spins() > 2 * MOST_SPINS / 3
}

/// Notes a job that the latency has kept to one thread. Only shared ones give samples, so in time one has to be tried.
pub(super) fn fade() {
    let ([average, _, alone], spins) = (&STATE.0, spins());
    if alone.fetch_add(1, Relaxed).is_multiple_of(FADING) && spins > USUAL_SPINS {
        average.store(spins - 1, Relaxed);
    }
}

/// Now and then, times how soon a thread takes the `next_slot` of a job that has just been posted.
pub(super) fn sample(next_slot: &AtomicUsize) {
    let [average, jobs, _] = &STATE.0;
    if jobs.fetch_add(1, Relaxed).is_multiple_of(INTERVAL) {
        let sample = (0..MOST_SPINS).find(|_| next_slot.load(Relaxed) > 1).unwrap_or(MOST_SPINS);
        average.store((3 * spins() + sample) / 4, Relaxed);
    }
}
