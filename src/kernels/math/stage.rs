//! Runs a long function of vectors as several short loops.
//!
//! In one loop, each vector's long chain of dependent steps fills the processor's queue, and few vectors overlap. So a
//! function marks where it may be cut. It is inlined once for each stage, and the compiler drops the steps that the
//! stage does not need. The steps, and so the bits, are the same however it is run.

use std::mem::MaybeUninit;

use crate::simd::{Vector, u8x16, unrolled, written_out};

/// The vectors that go through a stage together.
const TURN: usize = 32;
const MOST_STAGES: usize = 6;
/// The most values that a function hands on, over all its cuts.
const MOST_HANDED: usize = 14;

/// The part of a function that is being run on one vector.
pub(crate) struct Stage {
    /// The cuts before that part, or the greatest number if the function runs whole.
    index: usize,
    /// The cuts that the function has come to, and the values at them.
    cuts: usize,
    handed: usize,
    /// This vector's place among the first handed values.
    room: *mut u8x16,
}

impl Stage {
    /// All of a function at once.
    #[inline(always)]
    pub(crate) fn whole() -> Self {
        Self { index: usize::MAX, cuts: 0, handed: 0, room: std::ptr::null_mut() }
    }

    /// Ends a stage, which hands `values` on. What else later steps use, they compute again.
    ///
    /// Every call of a function has to come to the same cuts.
    #[inline(always)]
    pub(crate) fn cut<V: Vector, const N: usize>(&mut self, values: [V; N]) -> [V; N] {
        let (cut, first) = (self.cuts, self.handed);
        (self.cuts, self.handed) = (cut + 1, first + N);
        assert!(self.handed <= MOST_HANDED);
        if self.index == usize::MAX || self.index < cut {
            return values;
        }
        unrolled(
            #[inline(always)]
            |n| {
                // SAFETY: the room has this many rows, and the earlier stage has filled them.
                unsafe {
                    let place = self.room.add((first + n) * TURN).cast();
                    if self.index == cut {
                        values[n].write(place);
                    }
                    if self.index == cut { values[n] } else { V::read(place) }
                }
            },
        )
    }

    /// Whether the steps here count. Those that the compiler cannot drop ask this first.
    #[inline(always)]
    pub(crate) fn is_reached(&self) -> bool {
        self.cuts <= self.index
    }

    /// The same for steps whose results are handed on, which later stages have no need of either.
    #[inline(always)]
    pub(crate) fn is_current(&self) -> bool {
        self.cuts == self.index || self.index == usize::MAX
    }
}

/// Gives `finish` each place below `bytes` at which a vector starts, and what `function` makes of that place.
///
/// `function` may be called on a place any number of times before `finish` is.
#[inline(always)]
pub(crate) fn in_stages<V>(bytes: usize, function: impl Fn(usize, &mut Stage) -> V, mut finish: impl FnMut(usize, V)) {
    if bytes == 0 {
        return;
    }
    // Nothing uses this result, so all that is left of the call is the count of the cuts.
    let mut counted = Stage::whole();
    function(0, &mut counted);
    assert!(counted.cuts < MOST_STAGES);
    let mut room = MaybeUninit::<[[u8x16; TURN]; MOST_HANDED]>::uninit();
    let mut first = 0;
    while first < bytes {
        let end = if counted.cuts == 0 { bytes } else { bytes.min(first + 16 * TURN) };
        written_out!(for index in ..MOST_STAGES => {
            let (mut at, mut room) = (first, room.as_mut_ptr().cast::<u8x16>());
            let mut goes_on = index <= counted.cuts;
            while goes_on {
                let value = function(at, &mut Stage { index, cuts: 0, handed: 0, room });
                if index == counted.cuts {
                    finish(at, value);
                }
                (at, room) = (at + 16, room.wrapping_add(1));
                goes_on = at < end;
            }
        });
        first = end;
    }
}
