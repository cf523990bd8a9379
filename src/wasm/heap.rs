//! The allocator, and the host's holds on buffers.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ptr::null_mut;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use wasm_bindgen::prelude::wasm_bindgen;

use super::apart;
use crate::buffer::Buffer;

/// Room that is held back for the small allocations that cannot report a failure.
///
/// Without it, a full heap would trap while it words the error that says so.
pub(crate) const RESERVE: Layout = Layout::new::<[u64; 32 * 1024]>();
const SPARE_GRAIN: usize = 32;
const SPARE_CLASSES: usize = 16;
const MOST_SPARES: u32 = 8;

pub(crate) static IS_HOST_SLOW: AtomicBool = AtomicBool::new(false);

/// Freed small blocks of one size, each of which holds the address of the next.
struct Spares {
    first: Cell<*mut u8>,
    count: Cell<u32>,
}

thread_local! {
    static RESERVE_BLOCK: Cell<*mut u8> = const { Cell::new(null_mut()) };
    static MAY_FAIL: Cell<bool> = const { Cell::new(false) };
    /// These spare a small operation the system's lock and search, which would cost it more than its work.
    static SPARES: [Spares; SPARE_CLASSES] =
        const { [const { Spares { first: Cell::new(null_mut()), count: Cell::new(0) } }; SPARE_CLASSES] };
}

/// Whether the reserve is whole, or could be made so again.
#[inline]
pub(crate) fn has_reserve() -> bool {
    #[cold]
    #[inline(never)]
    fn renew() -> bool {
        // SAFETY: the layout is not empty.
        RESERVE_BLOCK.set(unsafe { System.alloc(RESERVE) });
        !RESERVE_BLOCK.get().is_null()
    }
    !RESERVE_BLOCK.get().is_null() || renew()
}

/// Runs an allocation whose failure the caller reports, and which therefore leaves the reserve alone.
#[inline]
pub(crate) fn fallibly<T>(allocate: impl FnOnce() -> Option<T>) -> Option<T> {
    MAY_FAIL.set(true);
    let allocated = has_reserve().then(allocate).flatten();
    MAY_FAIL.set(false);
    allocated
}

/// The number of the spares that serve `layout`, if it is small, and the layout of its block.
#[inline]
fn size_class(layout: Layout) -> (Option<usize>, Layout) {
    let class = layout.size().div_ceil(SPARE_GRAIN);
    match Layout::from_size_align(class * SPARE_GRAIN, 8) {
        Ok(rounded) if class < SPARE_CLASSES && layout.align() <= 8 => (Some(class), rounded),
        _ => (None, layout),
    }
}

/// A block of `layout` from the system, or null. That layout is kept just before it, as its label.
#[inline(never)]
fn labelled(layout: Layout) -> *mut u8 {
    let Some(whole) = with_label(layout) else { return null_mut() };
    // SAFETY: the whole is not empty, and its alignment is room for the label.
    unsafe {
        let start = System.alloc(whole);
        if start.is_null() {
            return start;
        }
        let block = start.add(whole.align());
        block.cast::<Layout>().sub(1).write(layout);
        block
    }
}

#[inline(always)]
fn with_label(layout: Layout) -> Option<Layout> {
    let room = layout.align().max(size_of::<Layout>());
    Layout::from_size_align(layout.size() + room, room).ok()
}

/// The system's allocator, behind spare small blocks and before a reserve.
struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

// SAFETY: every block is a slot or is labelled with the layout that `size_class` gives, and is in one place at a time.
unsafe impl GlobalAlloc for Heap {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if let Some(slot) = apart::take(layout) {
            return slot;
        }
        let (class, layout) = size_class(layout);
        SPARES.with(|spares| match class.map(|class| &spares[class]) {
            Some(Spares { first, count }) if count.get() > 0 => {
                count.set(count.get() - 1);
                // SAFETY: a spare block holds the address of the next.
                first.replace(unsafe { *first.get().cast() })
            }
            // SAFETY: the reserve came from the system.
            _ => unsafe {
                let block = labelled(layout);
                if !block.is_null() || MAY_FAIL.get() || RESERVE_BLOCK.get().is_null() {
                    return block;
                }
                System.dealloc(RESERVE_BLOCK.replace(null_mut()), RESERVE);
                labelled(layout)
            },
        })
    }

    /// This goes by the label, so that no drop has code to work the layout out, which shrinks the download.
    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        if apart::give_back(block) {
            return;
        }
        // SAFETY: it is no slot.
        let (class, layout) = size_class(unsafe { *block.cast::<Layout>().sub(1) });
        SPARES.with(|spares| match class.map(|class| &spares[class]) {
            Some(Spares { first, count }) if count.get() < MOST_SPARES => {
                count.set(count.get() + 1);
                // SAFETY: the block is free, and large and aligned enough for an address.
                unsafe { *block.cast() = first.replace(block) }
            }
            // SAFETY: the block and its label came from the system, with this layout.
            _ => unsafe {
                let whole = with_label(layout).unwrap_unchecked();
                System.dealloc(block.sub(whole.align()), whole);
            },
        });
    }
}

/// Has large copies and fills go without the host's own.
#[wasm_bindgen]
pub fn buffer_spare_host() {
    IS_HOST_SLOW.store(true, Relaxed);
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
