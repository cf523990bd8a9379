//! Turns strided arrays into kernel calls.
//!
//! A [`Program`] says what to compute for each element. A plan cuts the index space into tiles, a schedule
//! computes the program's values for one tile at a time, and [`map`] stores them while [`reduce`] folds them.

mod crossed;
mod indexed;
mod lines;
mod map;
mod pieces;
mod plan;
mod program;
mod reduce;
mod schedule;
mod shuffled;
mod small;
mod stacked;
mod strips;
mod tiling;
mod unplanned;

pub(crate) use indexed::{Indexed, transfer};
pub(crate) use lines::{Block, Lines};
pub(crate) use map::map;
pub(crate) use pieces::Pieces;
pub(crate) use program::{Program, Value};
#[cfg(all(target_arch = "wasm32", feature = "bindings"))]
pub(crate) use reduce::is_one_tile;
pub(crate) use reduce::{reduce, reduce_partly};
pub(crate) use strips::join_short_rows;
pub(crate) use unplanned::{MAX_UNPLANNED, RunOperand, map_kernel};
