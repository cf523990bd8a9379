//! The call frame: `f64` slots that carry a call's arguments in, and then its reply out.
//!
//! `js/runtime/frame.ts` is the other end. The first slot has the heap's size in pages and the second the frame's
//! in slots; tagged values follow.

use std::cell::UnsafeCell;

use wasm_bindgen::prelude::wasm_bindgen;

use super::calls;
use super::reader::Reader;
use super::reply::{Reply, Writer};
use crate::buffer::try_filled;
use crate::error::{Error, Result};
use crate::parallel;

const HEADER_SLOTS: usize = 2;

/// What leads each value. Any other number stands for a value of no use to any call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tag {
    None,
    /// Then 0 or 1.
    Bool,
    /// Then the number.
    Number,
    /// Then the signed multiple of 2³², and the rest.
    BigInt,
    /// Then a descriptor.
    Array,
    /// A JavaScript list of numbers: then its weak kind, and a descriptor.
    WeakArray,
    /// Then a count, and so many UTF-16 code units.
    Text,
    /// Then a count, and so many values.
    List,
    /// Only in a reply.
    Error,
}

/// The bits of a descriptor's flags.
pub(super) mod flags {
    pub(in crate::wasm) const WRITABLE: u32 = 1;
    pub(in crate::wasm) const F_ORDER: u32 = 2;
    /// It has the strides and the order of a new array.
    pub(in crate::wasm) const PLAIN: u32 = 4;
}

struct Slots(UnsafeCell<Vec<f64>>);

// SAFETY: only the thread that loaded the module uses the frame.
unsafe impl Sync for Slots {}

static SLOTS: Slots = Slots(UnsafeCell::new(Vec::new()));

/// One call's use of the frame.
pub(super) struct Frame {
    slots: &'static mut Vec<f64>,
    /// The number of the argument that was refused.
    culprit: Option<usize>,
}

impl Frame {
    fn enter() -> Self {
        // SAFETY: each export enters once, and none calls another or the host's library.
        Self { slots: unsafe { &mut *SLOTS.0.get() }, culprit: None }
    }

    #[inline(never)]
    pub(super) fn arguments(&mut self) -> Reader<'_> {
        Reader::new(&self.slots[HEADER_SLOTS..], &mut self.culprit)
    }

    /// Replaces the arguments with `value`.
    #[inline(never)]
    pub(super) fn reply(&mut self, value: impl Reply) -> Result<()> {
        let needed = value.slots().saturating_add(HEADER_SLOTS);
        if needed > self.slots.len() {
            *self.slots = try_filled(needed, 0.0)?;
        }
        value.write(&mut Writer::new(&mut self.slots[HEADER_SLOTS..]));
        Ok(())
    }

    /// An error is short, and the frame always has room for it.
    #[cold]
    fn refuse(&mut self, error: &Error) {
        let mut writer = Writer::new(&mut self.slots[HEADER_SLOTS..]);
        let culprit = self.culprit.map_or(-1.0, |index| index as f64);
        writer.tagged(Tag::Error, &[f64::from(error.kind() as u8), culprit, error.refused_bytes() as f64]);
        error.operation().write(&mut writer);
        error.cause().write(&mut writer);
    }

    fn leave(self) -> *const f64 {
        self.slots[0] = core::arch::wasm32::memory_size(0) as f64;
        self.slots[1] = self.slots.len() as f64;
        self.slots.as_ptr()
    }
}

/// Gives the frame `len` slots and keeps what fits. Returns its address, or 0 if there is no room.
#[wasm_bindgen]
pub fn frame_resize(len: usize) -> *const f64 {
    let frame = Frame::enter();
    let Ok(mut slots) = try_filled(len, 0.0) else { return std::ptr::null() };
    let kept = len.min(frame.slots.len());
    slots[..kept].copy_from_slice(&frame.slots[..kept]);
    *frame.slots = slots;
    frame.leave()
}

/// Runs the call of this number on the frame's arguments. Returns the address of the frame, which has the reply.
#[wasm_bindgen]
pub fn frame_call(number: u32) -> *const f64 {
    let mut frame = Frame::enter();
    if let Err(error) = calls::run(number, &mut frame) {
        frame.refuse(&error);
    }
    frame.leave()
}

/// Puts the pool back in order after a call has trapped.
#[wasm_bindgen]
pub fn frame_recover() {
    parallel::abandon_job();
}
