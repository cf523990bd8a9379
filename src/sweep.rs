//! The order of the tasks in a pass over much memory: each pass goes against the last one.
//!
//! A pass leaves its end in cache. The next often reads the same array, or the last one's result. Going the same way, it
//! would evict that end before it came to it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::parallel::{part_start, share_count};

/// A pass over fewer bytes stays in cache whole, and leaves most of it as it was.
const LEAST_BYTES: u64 = 256 * 1024;
/// Tasks go forwards in stretches of at least this many bytes, so that memory still streams.
const STRETCH_BYTES: u64 = 64 * 1024;

static NEXT_IS_BACKWARD: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy)]
pub(crate) struct Sweep {
    tasks: usize,
    threads: usize,
    /// The tasks in a stretch, or 0 if they all go forwards.
    stretch: usize,
}

impl Sweep {
    /// For `tasks` that may run in any order on `threads`, and go once through an array of `bytes`.
    #[inline(never)]
    pub(crate) fn new(tasks: usize, threads: usize, bytes: u64) -> Self {
        let is_backward = bytes >= LEAST_BYTES && NEXT_IS_BACKWARD.fetch_not(Relaxed);
        let stretch = if is_backward { (STRETCH_BYTES * tasks as u64).div_ceil(bytes) as usize } else { 0 };
        Self { tasks, threads: share_count(tasks, threads), stretch }
    }

    /// The task to do in place of the one `claimed`. It is in the same thread's share, and so in the same core's cache.
    #[inline(never)]
    pub(crate) fn task(self, claimed: usize) -> usize {
        let Self { tasks, threads, stretch } = self;
        if stretch == 0 {
            return claimed;
        }
        let share = (((claimed as u64 + 1) * threads as u64 - 1) / tasks as u64) as usize;
        let [start, end] = [share, share + 1].map(|share| part_start(share, tasks, threads));
        let (done, within) = (claimed - start, (claimed - start) % stretch);
        start + (end - start - (done - within)).saturating_sub(stretch) + within
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::test;

    #[test]
    fn a_backward_sweep_starts_with_the_last_stretch_of_each_share() {
        let sweep = Sweep { tasks: 11, threads: 2, stretch: 2 };
        assert_eq!((0..11).map(|claimed| sweep.task(claimed)).collect::<Vec<_>>(), [3, 4, 1, 2, 0, 9, 10, 7, 8, 5, 6]);
    }

    #[test]
    fn every_share_keeps_its_own_tasks() {
        for (tasks, threads) in (1..40).flat_map(|tasks| (1..=tasks.min(9)).map(move |threads| (tasks, threads))) {
            for (stretch, share) in (0..7).flat_map(|stretch| (0..threads).map(move |share| (stretch, share))) {
                let own = part_start(share, tasks, threads)..part_start(share + 1, tasks, threads);
                let mut done: Vec<_> = own.clone().map(|task| Sweep { tasks, threads, stretch }.task(task)).collect();
                done.sort_unstable();
                assert!(done.into_iter().eq(own), "{tasks} tasks on {threads} threads, in stretches of {stretch}");
            }
        }
    }
}
