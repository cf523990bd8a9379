//! Distances between every row of one matrix and every row of another.
//!
//! The tiles of the matrix product fold the rows, and the sums become distances while they are in
//! cache. A distance that rounding may have spoiled is computed again from its two rows.

mod gram;
mod matching;
mod pair;
mod query;
mod real;
mod table;

pub(crate) use matching::{row_by_row, suits_rows};
pub(crate) use pair::{power_for, small_distance};
pub(crate) use real::Real;
pub(crate) use table::cdist;

/// How far apart two vectors are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Metric {
    /// √Σ(a − b)²
    #[default]
    Euclidean,
    /// Σ(a − b)²
    SqEuclidean,
    /// Σ|a − b|
    Manhattan,
    /// max |a − b|
    Chebyshev,
    /// One minus the cosine similarity, from 0 to 2.
    Cosine,
    /// The cosine of the angle, from −1 to 1. It is 0 with a zero vector.
    CosineSimilarity,
    /// Σab
    Dot,
    /// 1 − Σmin(a, b) / Σmax(a, b). It is 0 between zero vectors.
    Jaccard,
    /// The fraction of elements that differ.
    Hamming,
}

impl Metric {
    /// Every metric.
    pub const ALL: &[Metric] = &[
        Self::Euclidean,
        Self::SqEuclidean,
        Self::Manhattan,
        Self::Chebyshev,
        Self::Cosine,
        Self::CosineSimilarity,
        Self::Dot,
        Self::Jaccard,
        Self::Hamming,
    ];
}
