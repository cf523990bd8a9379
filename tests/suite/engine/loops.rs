//! The plain loops that reductions are compared with.

use ndlane::{NDArray, Reduce, Reduction};

use super::cases::values;

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    mean(&values.iter().map(|value| (value - centre).powi(2)).collect::<Vec<_>>())
}

pub fn extreme(values: &[f64], pick: fn(f64, f64) -> f64) -> f64 {
    values.iter().copied().reduce(pick).unwrap()
}

fn first_place(values: &[f64], wanted: f64) -> f64 {
    values.iter().position(|&value| value == wanted).unwrap() as f64
}

pub fn place_of_extreme(line: &[f64], pick: fn(f64, f64) -> f64) -> f64 {
    let nan = line.iter().position(|value| value.is_nan());
    nan.map_or_else(|| first_place(line, extreme(line, pick)), |place| place as f64)
}

pub type Reference = fn(&[f64]) -> f64;

pub const REDUCTIONS: [(Reduction, Reference); 10] = [
    (Reduction::Sum, |values| values.iter().sum()),
    (Reduction::Mean, mean),
    (Reduction::Min, |values| extreme(values, f64::min)),
    (Reduction::Max, |values| extreme(values, f64::max)),
    (Reduction::Var, variance),
    (Reduction::Std, |values| variance(values).sqrt()),
    (Reduction::Argmin, |values| place_of_extreme(values, f64::min)),
    (Reduction::Argmax, |values| place_of_extreme(values, f64::max)),
    (Reduction::CountNonzero, |values| values.iter().filter(|&&value| value != 0.0).count() as f64),
    (Reduction::All, |values| f64::from(!values.contains(&0.0))),
];

/// Calls `check` with each element of `result`, and with the values of `array` along `axes` that it is of.
pub fn for_each_group(array: &NDArray, axes: &[isize], result: &NDArray, mut check: impl FnMut(f64, &[f64])) {
    let kept: Vec<isize> = (0..array.ndim() as isize).filter(|axis| !axes.contains(axis)).collect();
    let grouped = values(&array.transpose(&[&kept, axes].concat()).unwrap());
    let groups = grouped.chunks(axes.iter().map(|&axis| array.shape()[axis as usize]).product());
    assert_eq!(groups.len(), result.size());
    values(result).into_iter().zip(groups).for_each(|(found, group)| check(found, group));
}

/// The same for `reduction` along each axis of `table`.
pub fn for_each_line(table: &NDArray, reduction: Reduction, mut check: impl FnMut(f64, &[f64])) {
    for axis in [1, 0] {
        for_each_group(table, &[axis], &reduction.apply(table, &Reduce::over(axis)).unwrap(), &mut check);
    }
}
