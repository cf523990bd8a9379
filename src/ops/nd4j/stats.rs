//! A summary of an array's values, in one pass.

use crate::array::NDArray;
use crate::dtype::DType;
use crate::engine::{Program, reduce_partly};
use crate::error::{Result, named};
use crate::kernels::summary::{Summarise, Summary};
use crate::layout::AxisSet;

/// What [`NDArray::stats`] finds. The first four are over the finite values, and NaN if there are none.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// The least value.
    pub min: f64,
    /// The greatest value.
    pub max: f64,
    /// The mean.
    pub mean: f64,
    /// The standard deviation, with `ddof` 0.
    pub std: f64,
    /// How many values are 0 or −0.
    pub zeros: usize,
    /// How many are below 0, −∞ included.
    pub negatives: usize,
    /// How many are above 0, +∞ included.
    pub positives: usize,
    /// How many are an infinity.
    pub infs: usize,
    /// How many are NaN.
    pub nans: usize,
}

impl NDArray {
    /// Summarises the values in one pass, as `float64`. The deviation stays right under a large mean.
    pub fn stats(&self) -> Result<Stats> {
        named("stats", || {
            let mut program = Program::default();
            let values = program.input(self.clone());
            let values = program.cast(values, DType::Float64);
            let summary: Summary = match self.size() {
                0 => bytemuck::Zeroable::zeroed(),
                _ => {
                    let (axes, words) = (AxisSet::all(self.ndim()), size_of::<Summary>() / 8);
                    reduce_partly(&mut program, values, self.shape(), axes, &Summarise, DType::Float64, words)?
                        .storage()[0]
                }
            };
            let [finite, negatives, positives, nans] =
                [summary.finite, summary.negatives, summary.positives, summary.nans].map(|count| count as usize);
            let if_any = |value: f64| if finite > 0 { value } else { f64::NAN };
            Ok(Stats {
                min: if_any(summary.min),
                max: if_any(summary.max),
                mean: if_any(summary.pivot + summary.excess),
                std: if_any((summary.squares / finite as f64).sqrt()),
                zeros: self.size() - negatives - positives - nans,
                negatives,
                positives,
                infs: self.size() - finite - nans,
                nans,
            })
        })
    }
}
