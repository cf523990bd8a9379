//! The allocator, and the host's holds on buffers.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, UnsafeCell};
use std::mem::ManuallyDrop;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

use wasm_bindgen::prelude::wasm_bindgen;

use crate::buffer::Buffer;

const RESERVE_BYTES: u32 = 256 * 1024;
/// [`Heap::state`] counts the reserve's live blocks in these units, above the bytes that are handed out.
const ONE_BLOCK: u32 = 2 * RESERVE_BYTES;

/// The system's allocator, with a reserve for the small allocations that cannot report a failure.
///
/// Without it, a full heap would trap while it words the error that says so.
#[repr(C, align(64))]
struct Heap {
    reserve: UnsafeCell<[u8; RESERVE_BYTES as usize]>,
    state: AtomicU32,
}

// SAFETY: `state` gives each byte of the reserve to one block at a time.
unsafe impl Sync for Heap {}

#[global_allocator]
static HEAP: Heap = Heap { reserve: UnsafeCell::new([0; RESERVE_BYTES as usize]), state: AtomicU32::new(0) };

thread_local! {
    static MAY_FAIL: Cell<bool> = const { Cell::new(false) };
}

/// Runs an allocation whose failure the caller reports, and which therefore leaves the reserve alone.
#[inline]
pub(crate) fn fallibly<T>(allocate: impl FnOnce() -> Option<T>) -> Option<T> {
    MAY_FAIL.set(true);
    let allocated = allocate();
    MAY_FAIL.set(false);
    allocated
}

impl Heap {
    #[cold]
    fn draw_on_reserve(&self, layout: Layout) -> *mut u8 {
        let size = layout.size().next_multiple_of(64) as u32;
        let draw = |state: u32| (size <= RESERVE_BYTES - state % ONE_BLOCK).then(|| state + ONE_BLOCK + size);
        let drawn = (!MAY_FAIL.get() && layout.align() <= 64).then(|| self.state.fetch_update(SeqCst, SeqCst, draw));
        match drawn {
            Some(Ok(state)) => self.reserve.get().cast::<u8>().wrapping_add((state % ONE_BLOCK) as usize),
            _ => std::ptr::null_mut(),
        }
    }
}

// SAFETY: a block comes from the system, or is a part of the reserve that no other block has.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's.
        let block = unsafe { System.alloc(layout) };
        if block.is_null() { self.draw_on_reserve(layout) } else { block }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if block.addr().wrapping_sub(self.reserve.get().addr()) < RESERVE_BYTES as usize {
            let release = |state: u32| Some(if state < 2 * ONE_BLOCK { 0 } else { state - ONE_BLOCK });
            _ = self.state.fetch_update(SeqCst, SeqCst, release);
        } else {
            // SAFETY: the block came from the system.
            unsafe { System.dealloc(block, layout) }
        }
    }
}

/// The handle of a new buffer of `len` unwritten bytes, or 0.
#[wasm_bindgen]
pub fn buffer_allocate(len: u32) -> u32 {
    Buffer::unwritten(len.into()).map_or(0, |buffer| ManuallyDrop::new(buffer).handle())
}

/// Where the bytes of a buffer start.
#[wasm_bindgen]
pub fn buffer_address(handle: u32) -> *mut u8 {
    // SAFETY: the host has a hold on the buffer, and keeps it.
    ManuallyDrop::new(unsafe { Buffer::from_handle(handle) }).start()
}

/// Gives up one of the host's holds on a buffer.
#[wasm_bindgen]
pub fn buffer_release(handle: u32) {
    // SAFETY: the host has a hold on the buffer, and uses it no more.
    drop(unsafe { Buffer::from_handle(handle) });
}
