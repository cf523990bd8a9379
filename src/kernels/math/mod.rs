//! Transcendental functions on vectors, and conversion of the half types.
//!
//! A lane's result never depends on its neighbours: where a rare argument sends the whole vector down a
//! cold path, that path gives the ordinary lanes the same bits. `scripts/fit_math.py` fits the coefficients.

pub(crate) mod double;
mod extended;
pub(crate) mod half;
mod log_limits;
mod polynomial;
pub(crate) mod single;
mod special_powers;
mod stage;
#[cfg(test)]
mod tests;

pub(crate) use stage::{Stage, in_stages};
