//! Which thread does which task: each has a share, and then takes what is left of the others.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::{MAX_THREADS, Padded, part_start};

/// How many tasks have been claimed from each thread's share, in the job that has the board.
static CLAIMED: [Padded<AtomicUsize>; MAX_THREADS] = [const { Padded(AtomicUsize::new(0)) }; MAX_THREADS];

/// What it costs if a thread that has done its share takes a task from another's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Theft {
    Cheap,
    /// The task's output then moves to the thief's cache, and back in the next such job. Between the dies of a processor
    /// that takes longer than the task, so there a thread first waits a little for an owner that is in its last third.
    Wasteful,
    /// The same, and it makes the owner so late that it is robbed again, which can halve the speed. A thread waits
    /// for any owner that has begun.
    Costly,
}

/// The tasks of a job, and the threads between which they are shared.
#[derive(Clone, Copy)]
pub(super) struct Shares {
    tasks: usize,
    pub(super) threads: usize,
    /// How many times a thread looks at a share that another has begun, before it takes from that.
    patience: usize,
    theft: Theft,
}

impl Shares {
    /// Only for the caller that has the board.
    pub(super) fn unclaimed(tasks: usize, threads: usize, patience: usize, theft: Theft) -> Self {
        CLAIMED[..threads].iter().for_each(|claimed| claimed.0.store(0, Relaxed));
        Self { tasks, threads, patience, theft }
    }

    pub(super) fn claims(self, slot: usize) -> Claims {
        Claims { job: self, shares: slot..slot + self.threads, alone: 0..0 }
    }
}

/// The tasks that one thread gets: those of its own share in order, then what others have left.
pub(super) struct Claims {
    job: Shares,
    shares: Range<usize>,
    /// Stands in for the shared counters when there is one thread.
    alone: Range<usize>,
}

impl Claims {
    pub(super) fn all(tasks: usize) -> Self {
        Self { job: Shares { tasks, threads: 1, patience: 0, theft: Theft::Cheap }, shares: 0..0, alone: 0..tasks }
    }
}

impl Iterator for Claims {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let Shares { tasks, threads, ref mut patience, theft } = self.job;
        while !self.shares.is_empty() {
            let (share, is_own) = (self.shares.start % threads, self.shares.len() == threads);
            let (claimed, first) = (&CLAIMED[share].0, part_start(share, tasks, threads));
            let len = part_start(share + 1, tasks, threads) - first;
            let spared = if theft == Theft::Costly { 1 } else { len - len / 3 };
            while !is_own && *patience > 0 && (spared..len).contains(&claimed.load(Relaxed)) {
                std::hint::spin_loop();
                *patience -= 1;
            }
            let place = claimed.fetch_add(1, Relaxed);
            if place < len {
                // In a share that nobody had begun, it would go on to wait for itself.
                *patience *= usize::from(is_own);
                return Some(first + place);
            }
            self.shares.start += 1;
        }
        self.alone.next()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering::{Acquire, Release};

    use super::super::BOARD_TAKEN;
    use super::*;
    use crate::testing::test;

    #[test]
    fn a_patient_thread_does_the_tasks_of_one_that_stalls_and_of_one_that_never_comes() {
        while BOARD_TAKEN.swap(true, Acquire) {
            std::hint::spin_loop();
        }
        let shares = Shares::unclaimed(9, 3, 100, Theft::Costly);
        let begun = shares.claims(1).next();
        let after_a_stall: Vec<_> = shares.claims(0).collect();
        let alone: Vec<_> = Shares::unclaimed(5, 2, usize::MAX, Theft::Costly).claims(1).collect();
        let shares = Shares::unclaimed(12, 2, usize::MAX, Theft::Wasteful);
        shares.claims(1).next();
        let beside_a_slow_one: Vec<_> = shares.claims(0).collect();
        BOARD_TAKEN.store(false, Release);
        assert_eq!((begun, after_a_stall), (Some(3), vec![0, 1, 2, 4, 5, 6, 7, 8]));
        assert_eq!(alone, [2, 3, 4, 0, 1]);
        assert_eq!(beside_a_slow_one, [0, 1, 2, 3, 4, 5, 7, 8, 9, 10, 11]);
    }
}
