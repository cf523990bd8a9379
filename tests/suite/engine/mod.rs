//! The engine against plain loops, over generated shapes, strides, dtypes and overlaps.

mod arithmetic;
mod cases;
mod casts;
mod chains;
mod copies;
mod crops;
mod determinism;
mod elementwise;
mod endings;
mod joins;
mod loops;
mod operands;
mod reductions;
mod variances;
mod views;
mod walks;
