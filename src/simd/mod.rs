//! The only vector types: 128 bits wide, as simd128, SSE2 or NEON.
//!
//! Nothing here fuses a multiply with an add, so every target gives the same bits.

pub(crate) mod float;
mod shuffle;
mod vector;

pub(crate) use shuffle::{
    covering_starts, even_lanes, fold_four, fold_lanes, fold_square, fold_to_all, inlined, lane_of_four, last_bytes,
    narrow_masks, packings, swizzle, table_of_set_lanes, transpose, unrolled, widen_masks, written_out,
};
pub(crate) use vector::{Number, Vector, update};
pub(crate) use wide::{f32x4, f64x2, i8x16, i16x8, i32x4, i64x2, u8x16, u16x8, u32x4, u64x2};
