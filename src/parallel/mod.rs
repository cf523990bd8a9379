//! The only use of rayon: numbered tasks, shared between the caller and the pool.
//!
//! The caller posts a job on a board and starts on it at once. Pool threads attend the board, join a
//! job while it is open, and go back to sleep shortly after the last one. So the caller never waits for
//! a thread to wake, and never blocks, which a browser's main thread may not do.

mod claims;
mod latency;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize};

pub(crate) use claims::Theft;
use claims::{Claims, Shares};

#[cfg(all(target_arch = "wasm32", feature = "bindings"))]
use crate::wasm::apart::keep_apart;

/// The most threads that work on one job.
pub(crate) const MAX_THREADS: usize = 64;
/// The bytes between the scratch of two threads. Any closer, and one's prefetches take the lines that the other writes.
pub(crate) const SCRATCH_GAP: usize = 4096;
/// The least work, in the units of [`threads_for`], that repays one more thread, and how much more for each spin of its
/// [`latency`].
const WORK_PER_THREAD: usize = 192 * 1024;
const WORK_PER_SPIN: usize = 224;
/// The same on top for a plan, whose many cache lines each have to travel.
const PLAN_WORK_PER_SPIN: usize = 1024;
/// The least work that repays waking a thread, which takes the caller about 20 µs.
const WORK_TO_WAKE: u64 = 4 << 20;
/// Smaller jobs wake one too, as more may follow, but only once for this much of their work, so it costs them little.
const WORK_BETWEEN_WAKES: u64 = 20 << 20;
/// The fewest bytes of a row that a thread on another die should write.
pub(crate) const LEAST_FAR_STRIP: usize = 2 * SCRATCH_GAP;
/// More bytes than this are unlikely to be in cache.
pub(crate) const BEYOND_CACHE: usize = 8 << 20;
/// How often an idle thread looks at the board before it sleeps: a few hundred microseconds.
const PATIENCE: usize = if cfg!(target_arch = "wasm32") { 400_000 } else { 8_000 };

/// Keeps a value on a cache line of its own.
#[repr(align(64))]
struct Padded<T>(T);

static LIMIT: AtomicUsize = AtomicUsize::new(MAX_THREADS);
/// The pool's threads, which the host starts in wasm. Those on their way count, as they may join a job late.
#[cfg(target_arch = "wasm32")]
static WORKERS: AtomicUsize = AtomicUsize::new(0);
/// Whether rayon has its pool, and so can wake a thread.
static CAN_WAKE: AtomicBool = AtomicBool::new(!cfg!(target_arch = "wasm32"));
/// Non-zero once a pool thread has died in a job. In wasm the host sets it, as a trap unwinds nothing.
pub(crate) static WORKER_FAILED: AtomicU32 = AtomicU32::new(0);

/// What idle threads watch. It is one cache line, as each costs a trip between cores.
#[repr(align(64))]
struct Board {
    open_job: AtomicPtr<Job<'static>>,
    jobs_posted: AtomicUsize,
}

static BOARD: Board = Board { open_job: AtomicPtr::new(std::ptr::null_mut()), jobs_posted: AtomicUsize::new(0) };
static BOARD_TAKEN: AtomicBool = AtomicBool::new(false);
static ATTENDING: AtomicUsize = AtomicUsize::new(0);
static WORK_SINCE_WAKE: Padded<AtomicU64> = Padded(AtomicU64::new(0));
static INSIDE_JOB: Padded<AtomicUsize> = Padded(AtomicUsize::new(0));

/// Uses at most `count` threads from now on, the caller included. Results do not depend on it.
pub fn set_threads(count: usize) {
    LIMIT.store(count.clamp(1, MAX_THREADS), Relaxed);
}

/// How many threads a large operation runs on, the caller included.
pub fn threads() -> usize {
    #[cfg(target_arch = "wasm32")]
    let available = WORKERS.load(Relaxed) + 1;
    #[cfg(not(target_arch = "wasm32"))]
    let available = rayon::current_num_threads();
    available.min(LIMIT.load(Relaxed))
}

/// Tells the scheduler to cut jobs for `count` threads beside the caller.
#[cfg(all(target_arch = "wasm32", feature = "bindings"))]
pub(crate) fn set_workers(count: usize) {
    WORKERS.store(count, Relaxed);
}

/// Tells the scheduler that rayon's global pool is up.
#[cfg(all(target_arch = "wasm32", feature = "bindings"))]
pub(crate) fn allow_waking() {
    CAN_WAKE.store(true, Release);
}

/// Has a thread that is not yet in rayon's pool join the open job, if there is one.
#[cfg(all(target_arch = "wasm32", feature = "bindings"))]
pub(crate) fn attend_unasked() {
    if !BOARD.open_job.load(SeqCst).is_null() {
        ATTENDING.fetch_add(1, SeqCst);
        attend();
    }
}

/// How many threads `work` repays just now. Its unit is the time to stream one byte through cache, about 25 ps.
pub(crate) fn threads_for(work: u64) -> usize {
    if work < 2 * WORK_PER_THREAD as u64 { 1 } else { threads_for_much(work, 0) }
}

/// The same for the tiles of a plan that stores its values.
pub(crate) fn threads_for_plan(work: u64) -> usize {
    if work < 2 * WORK_PER_THREAD as u64 { 1 } else { threads_for_much(work, PLAN_WORK_PER_SPIN) }
}

#[inline(never)]
fn threads_for_much(work: u64, lost_per_spin: usize) -> usize {
    let spins = latency::spins();
    match work.saturating_sub((lost_per_spin * spins) as u64) / (WORK_PER_THREAD + WORK_PER_SPIN * spins) as u64 {
        0 | 1 => {
            latency::fade();
            1
        }
        _ if !repays_waking(work) && ATTENDING.load(Relaxed) == 0 => 1,
        repaid => repaid.min(threads() as u64) as usize,
    }
}

/// How many of `threads` may each write a strip of the same `rows` of so many `bytes`.
///
/// Prefetches run over the edges of a strip, and between dies the lines that they take are slow to get back.
/// Beyond the cache, memory streams only along long strips.
pub(crate) fn threads_across(rows: usize, bytes: usize, threads: usize) -> usize {
    if threads == 1 || bytes / threads >= LEAST_FAR_STRIP || rows * bytes <= BEYOND_CACHE && !latency::is_long() {
        return threads;
    }
    latency::fade();
    (bytes / LEAST_FAR_STRIP).max(1)
}

/// Also counts `work` towards the next wake.
fn repays_waking(work: u64) -> bool {
    let earlier = WORK_SINCE_WAKE.0.fetch_add(work.min(WORK_BETWEEN_WAKES), Relaxed);
    work >= WORK_TO_WAKE || earlier >= WORK_BETWEEN_WAKES
}

/// Where this `part` starts, when `0..len` is cut into near equal `parts`.
#[inline]
pub(crate) fn part_start(part: usize, len: usize, parts: usize) -> usize {
    (len as u64 * part as u64 / parts as u64) as usize
}

/// A count of `parts`, or of up to a third more, that the most usual numbers of threads share evenly.
///
/// It does not depend on the threads, so that it can decide how a sum is rounded.
pub(crate) fn even_count(parts: usize) -> usize {
    parts.next_multiple_of(match parts {
        ..3 | 128.. => 1,
        5 => 2,
        3..6 | 9..13 | 17 => 4,
        _ => 8,
    })
}

/// How many shares `tasks` are cut into for up to `threads` threads.
pub(crate) fn share_count(tasks: usize, threads: usize) -> usize {
    threads.min(tasks).min(MAX_THREADS)
}

struct Job<'a> {
    shares: Shares,
    next_slot: AtomicUsize,
    work: &'a (dyn Fn(usize, Claims) + Sync),
}

impl Job<'_> {
    fn work_as(&self, slot: usize) {
        (self.work)(slot, self.shares.claims(slot));
    }
}

/// Runs `work(slot, claims)` on up to `threads` threads, which between them claim each of `0..tasks` once.
///
/// Slots are distinct and below `threads`. `work` must not allocate or lock. A nested call runs on its caller.
fn share(tasks: usize, threads: usize, theft: Theft, work: &(dyn Fn(usize, Claims) + Sync)) {
    let threads = share_count(tasks, threads);
    if threads < 2 || BOARD_TAKEN.swap(true, Acquire) {
        return work(0, Claims::all(tasks));
    }
    let patience = if theft != Theft::Cheap && latency::is_long() { PATIENCE / 2 } else { 0 };
    let job = Job { shares: Shares::unclaimed(tasks, threads, patience, theft), next_slot: AtomicUsize::new(1), work };
    let is_attended = ATTENDING.load(Relaxed) > 0;
    let _closed_before_the_job_goes = Posting::open(&job);
    if is_attended {
        latency::sample(&job.next_slot);
    }
    job.work_as(0);
}

/// A job's time on the board.
struct Posting;

impl Posting {
    fn open(job: &Job<'_>) -> Self {
        BOARD.open_job.store(std::ptr::from_ref(job).cast_mut().cast(), SeqCst);
        BOARD.jobs_posted.fetch_add(1, SeqCst);
        let wanted = if CAN_WAKE.load(Acquire) { job.shares.threads - 1 } else { 0 };
        for _ in ATTENDING.load(SeqCst)..wanted {
            ATTENDING.fetch_add(1, SeqCst);
            WORK_SINCE_WAKE.0.store(0, Relaxed);
            keep_apart(|| rayon::spawn(attend));
        }
        Self
    }
}

/// Only the wasm heap, which never shrinks, needs rayon's blocks kept out of it.
#[cfg(not(all(target_arch = "wasm32", feature = "bindings")))]
fn keep_apart(work: impl FnOnce()) {
    work();
}

impl Drop for Posting {
    fn drop(&mut self) {
        assert!(close_job() || std::thread::panicking(), "a worker thread failed");
    }
}

/// Takes the job off the board, waits for those who are in it, and says whether they all came through.
fn close_job() -> bool {
    BOARD.open_job.store(std::ptr::null_mut(), SeqCst);
    let trapped = || cfg!(target_arch = "wasm32") && WORKER_FAILED.load(SeqCst) != 0;
    while INSIDE_JOB.0.load(SeqCst) != 0 && !trapped() {
        std::hint::spin_loop();
    }
    let failed = WORKER_FAILED.swap(0, SeqCst) != 0;
    BOARD_TAKEN.store(false, Release);
    !failed
}

/// Closes the job, if any, whose caller has trapped. Its frames are still on the stack, which a trap leaves as it is.
#[cfg(all(target_arch = "wasm32", feature = "bindings"))]
pub(crate) fn abandon_job() {
    if BOARD_TAKEN.load(Acquire) {
        close_job();
    }
}

/// Joins each job that is posted, until none has come for a while.
#[inline(never)]
fn attend() {
    loop {
        let seen = BOARD.jobs_posted.load(SeqCst);
        INSIDE_JOB.0.fetch_add(1, SeqCst);
        // SAFETY: a job outlives its `Posting`, which takes it off the board and then waits for
        // `INSIDE_JOB` to fall to zero. This thread was counted before it read the pointer.
        if let Some(job) = unsafe { BOARD.open_job.load(SeqCst).as_ref() } {
            let slot = job.next_slot.fetch_add(1, Relaxed);
            if slot < job.shares.threads && catch_unwind(AssertUnwindSafe(|| job.work_as(slot))).is_err() {
                WORKER_FAILED.store(1, SeqCst);
            }
        }
        INSIDE_JOB.0.fetch_sub(1, SeqCst);
        let another_came = (0..PATIENCE).any(|_| {
            std::hint::spin_loop();
            BOARD.jobs_posted.load(Relaxed) != seen
        });
        if !another_came {
            ATTENDING.fetch_sub(1, SeqCst);
            return;
        }
    }
}

/// Runs `work(task)` for each of `0..tasks`, on up to `threads` threads.
pub(crate) fn for_each(tasks: usize, threads: usize, work: impl Fn(usize) + Sync) {
    for_each_in_slot(tasks, threads, Theft::Cheap, &move |_, task| work(task));
}

/// The same for tasks that take about as long as it takes to write their results.
pub(crate) fn for_each_store(tasks: usize, threads: usize, work: impl Fn(usize) + Sync) {
    for_each_in_slot(tasks, threads, Theft::Wasteful, &move |_, task| work(task));
}

/// A function of a slot and a task. Each `dyn Fn` would add two more ways to call it to the download.
trait Work: Sync {
    fn run(&self, slot: usize, task: usize);
}

impl<F: Fn(usize, usize) + Sync> Work for F {
    fn run(&self, slot: usize, task: usize) {
        self(slot, task);
    }
}

/// Runs `work` for each of `0..tasks`. It is not generic, so that the loop exists once.
#[inline(never)]
fn for_each_in_slot(tasks: usize, threads: usize, theft: Theft, work: &dyn Work) {
    share(tasks, threads, theft, &move |slot, claims| claims.for_each(|task| work.run(slot, task)));
}

/// Runs `work(scratch, task)` for each of `0..tasks`, on one thread for each element of `scratch`.
pub(crate) fn for_each_with<S: Send>(scratch: &mut [S], tasks: usize, work: impl Fn(&mut S, usize) + Sync) {
    for_each_minding(Theft::Cheap, scratch, tasks, work);
}

/// The same for tasks whose `theft` may be costly.
#[inline(always)]
pub(crate) fn for_each_minding<S: Send>(
    theft: Theft,
    scratch: &mut [S],
    tasks: usize,
    work: impl Fn(&mut S, usize) + Sync,
) {
    assert!(!scratch.is_empty());
    let threads = scratch.len();
    let scratch = Disjoint::new(scratch);
    // SAFETY: no two threads have the same slot.
    for_each_in_slot(tasks, threads, theft, &move |slot: usize, task| {
        work(unsafe { &mut scratch.part(slot..slot + 1)[0] }, task)
    });
}

/// Runs `work(index, chunk)` for each chunk of `chunk_len` items, on up to `threads` threads.
pub(crate) fn for_each_chunk<T: Send>(
    items: &mut [T],
    chunk_len: usize,
    threads: usize,
    work: impl Fn(usize, &mut [T]) + Sync,
) {
    let len = items.len();
    let items = Disjoint::new(items);
    for_each(len.div_ceil(chunk_len), threads, move |index| {
        let start = index * chunk_len;
        // SAFETY: each index is claimed once, and chunks do not overlap.
        work(index, unsafe { items.part(start..len.min(start + chunk_len)) });
    });
}

/// A mutable slice of which several threads take parts that do not overlap.
pub(crate) struct Disjoint<'a, T> {
    start: *mut T,
    len: usize,
    borrow: std::marker::PhantomData<&'a mut [T]>,
}

// SAFETY: `part` gives each element to one thread at a time.
unsafe impl<T: Send> Sync for Disjoint<'_, T> {}

impl<'a, T> Disjoint<'a, T> {
    pub(crate) fn new(items: &'a mut [T]) -> Self {
        Self { start: items.as_mut_ptr(), len: items.len(), borrow: std::marker::PhantomData }
    }

    /// # Safety
    /// No other part that overlaps `range` may be in use.
    #[allow(clippy::mut_from_ref)]
    pub(crate) unsafe fn part(&self, range: Range<usize>) -> &mut [T] {
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: the range is in bounds, and the caller has it alone.
        unsafe { std::slice::from_raw_parts_mut(self.start.add(range.start), range.len()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::test;

    #[test]
    fn every_task_is_claimed_once() {
        for tasks in [0, 1, 2, 7, 1000] {
            let mut visits = vec![0_u8; tasks * 3];
            for_each_chunk(&mut visits, 3, threads(), |_, chunk| chunk.iter_mut().for_each(|count| *count += 1));
            assert_eq!(visits, vec![1; tasks * 3]);
        }
    }

    #[test]
    fn an_even_count_adds_at_most_a_third() {
        assert_eq!([1, 2, 3, 5, 6, 9, 13, 17, 18, 26, 131].map(even_count), [1, 2, 4, 6, 8, 12, 16, 20, 24, 32, 131]);
        for parts in 2..128 {
            let count = even_count(parts);
            assert!(count.is_multiple_of(2) && (parts..=parts + parts / 3).contains(&count), "{count} for {parts}");
        }
    }

    #[test]
    fn a_nested_job_runs_on_its_caller() {
        let total = AtomicUsize::new(0);
        for_each(8, threads(), |_| for_each(8, threads(), |task| _ = total.fetch_add(task, Relaxed)));
        assert_eq!(total.into_inner(), 8 * 28);
    }
}
