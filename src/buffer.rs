//! Aligned, counted and fallible allocation.

use std::alloc::{Layout, alloc, alloc_zeroed, dealloc};
use std::cell::Cell;
use std::ptr::NonNull;

use crate::error::{Error, Result, ensure};
#[cfg(all(target_arch = "wasm32", feature = "bindings"))]
use crate::wasm::heap::fallibly;

/// The most bytes in a buffer: just under 2 GiB, so that a block with its header fits `isize` in wasm.
pub(crate) const MAX_BYTES: usize = (1 << 31) - 256;
/// From this size up, elements start on a cache line and not just on a vector.
const LINE_ALIGNED_FROM: usize = 1024;

/// Leads the block that holds the bytes, so that a buffer costs one allocation.
#[repr(align(8))]
struct Header {
    holders: Cell<usize>,
    bytes: NonNull<u8>,
    len: usize,
}

/// Bytes that arrays share. They are written through shared references, so a buffer stays on one thread.
pub(crate) struct Buffer(NonNull<Header>);

fn alignment(len: usize) -> usize {
    if len < LINE_ALIGNED_FROM { 16 } else { 64 }
}

fn block_layout(len: usize) -> Layout {
    // SAFETY: the alignment is a type's, and `len` is at most `MAX_BYTES`.
    unsafe { Layout::from_size_align_unchecked(size_of::<Header>() + alignment(len) + len, align_of::<Header>()) }
}

impl Buffer {
    /// `len` bytes, which the caller writes before anything reads them.
    #[inline]
    pub(crate) fn unwritten(len: u64) -> Result<Self> {
        Self::allocate(len, false)
    }

    pub(crate) fn zeroed(len: u64) -> Result<Self> {
        Self::allocate(len, true)
    }

    fn allocate(len: u64, zeroed: bool) -> Result<Self> {
        ensure!(len <= MAX_BYTES as u64, Memory, "cannot allocate {len} bytes: a buffer holds less than 2 GiB");
        let len = len as usize;
        let layout = block_layout(len);
        // SAFETY: the layout is not empty, as it has a header.
        let block = fallibly(|| NonNull::new(unsafe { if zeroed { alloc_zeroed(layout) } else { alloc(layout) } }));
        let header = block.ok_or_else(|| Error::out_of_memory(len as u64))?.cast::<Header>();
        // SAFETY: the block has room for the header, the padding and `len` bytes.
        unsafe {
            let past_header = header.add(1).cast::<u8>();
            let bytes = past_header.add(past_header.addr().get().wrapping_neg() & (alignment(len) - 1));
            header.write(Header { holders: Cell::new(1), bytes, len });
        }
        Ok(Self(header))
    }

    #[inline]
    fn header(&self) -> &Header {
        // SAFETY: the block lives while it has a holder.
        unsafe { self.0.as_ref() }
    }

    #[inline]
    pub(crate) fn start(&self) -> *mut u8 {
        self.header().bytes.as_ptr()
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.header().len
    }

    pub(crate) fn is_shared(&self) -> bool {
        self.header().holders.get() > 1
    }

    #[inline]
    pub(crate) fn is(&self, other: &Buffer) -> bool {
        self.0 == other.0
    }
}

#[cfg(all(target_arch = "wasm32", feature = "bindings"))]
impl Buffer {
    /// The number by which the host knows this buffer.
    pub(crate) fn handle(&self) -> u32 {
        self.0.as_ptr().expose_provenance() as u32
    }

    /// Takes over one hold on the buffer of `handle`.
    ///
    /// # Safety
    /// The handle is that of a buffer that was forgotten and not taken over since.
    pub(crate) unsafe fn from_handle(handle: u32) -> Self {
        // SAFETY: a handle is the address of a live header.
        Self(unsafe { NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(handle as usize)) })
    }
}

impl Clone for Buffer {
    #[inline]
    fn clone(&self) -> Self {
        self.header().holders.update(|holders| holders.strict_add(1));
        Self(self.0)
    }
}

impl Drop for Buffer {
    #[inline]
    fn drop(&mut self) {
        self.header().holders.update(|holders| holders - 1);
        if self.header().holders.get() == 0 {
            // SAFETY: this was the last holder, and the block was allocated with this layout.
            unsafe { dealloc(self.0.as_ptr().cast(), block_layout(self.len())) }
        }
    }
}

/// Runs an allocation whose failure the caller reports.
#[cfg(not(all(target_arch = "wasm32", feature = "bindings")))]
#[inline]
fn fallibly<T>(allocate: impl FnOnce() -> Option<T>) -> Option<T> {
    allocate()
}

/// Whether a loop of vectors copies and fills memory sooner than the host does.
#[inline]
pub(crate) fn is_host_slow() -> bool {
    #[cfg(all(target_arch = "wasm32", feature = "bindings"))]
    return crate::wasm::heap::IS_HOST_SLOW.load(std::sync::atomic::Ordering::Relaxed);
    #[cfg(not(all(target_arch = "wasm32", feature = "bindings")))]
    false
}

/// Gives a `Memory` error once the allocations that cannot report one are running out of room.
#[inline]
pub(crate) fn check_headroom() -> Result<()> {
    #[cfg(all(target_arch = "wasm32", feature = "bindings"))]
    if !crate::wasm::heap::has_reserve() {
        return Err(Error::out_of_memory(crate::wasm::heap::RESERVE.size() as u64));
    }
    Ok(())
}

/// Makes room for `additional` more items, or gives a `Memory` error.
pub(crate) fn try_reserve<T>(items: &mut Vec<T>, additional: usize) -> Result<()> {
    fallibly(|| items.try_reserve(additional).ok())
        .ok_or_else(|| Error::out_of_memory((additional as u64).saturating_mul(size_of::<T>() as u64)))
}

/// Appends `item`, or gives a `Memory` error.
pub(crate) fn try_push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    try_reserve(items, 1)?;
    items.push(item);
    Ok(())
}

/// Appends `more`, or gives a `Memory` error.
#[inline(never)]
pub(crate) fn try_extend(bytes: &mut Vec<u8>, more: &[u8]) -> Result<()> {
    try_reserve(bytes, more.len())?;
    bytes.extend_from_slice(more);
    Ok(())
}

/// An empty vector with room for `capacity` items, or a `Memory` error.
pub(crate) fn try_with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    try_reserve(&mut items, capacity)?;
    Ok(items)
}

/// `len` copies of `value`, or a `Memory` error.
pub(crate) fn try_filled<T: Clone>(len: usize, value: T) -> Result<Vec<T>> {
    let mut items = try_with_capacity(len)?;
    items.resize(len, value);
    Ok(items)
}
