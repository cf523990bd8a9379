//! Slots outside the heap, for the blocks that rayon allocates to wake a thread.
//!
//! They outlive the operation, and timing decides when they come. In the heap they would stay behind between its
//! arrays and split the free room, so that a loop that disposes everything could still grow the heap at any round.

use std::alloc::Layout;
use std::cell::{Cell, UnsafeCell};
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// Holds a block of rayon's queue, the largest of them.
type Slot = [u64; 128];

struct Slots(UnsafeCell<MaybeUninit<[Slot; u64::BITS as usize]>>);

// SAFETY: `TAKEN` gives each slot to one owner at a time.
unsafe impl Sync for Slots {}

static SLOTS: Slots = Slots(UnsafeCell::new(MaybeUninit::uninit()));
/// One bit for each slot.
static TAKEN: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static WANTED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, whose allocations go to the slots as far as they fit.
pub(crate) fn keep_apart(work: impl FnOnce()) {
    WANTED.set(true);
    work();
    WANTED.set(false);
}

/// A free slot for `layout`, inside [`keep_apart`].
#[inline]
pub(super) fn take(layout: Layout) -> Option<*mut u8> {
    if !WANTED.get() || layout.size() > size_of::<Slot>() || layout.align() > align_of::<Slot>() {
        return None;
    }
    let before = TAKEN.fetch_update(Acquire, Relaxed, |taken| Some(taken | taken.checked_add(1)?)).ok()?;
    Some(SLOTS.0.get().cast::<Slot>().wrapping_add(before.trailing_ones() as usize).cast())
}

/// Frees `block` if it is a slot, and tells whether it was.
#[inline]
pub(super) fn give_back(block: *mut u8) -> bool {
    let slot = block.addr().wrapping_sub(SLOTS.0.get().addr()) / size_of::<Slot>();
    let is_slot = slot < u64::BITS as usize;
    if is_slot {
        TAKEN.fetch_and(!(1 << slot), Release);
    }
    is_slot
}
