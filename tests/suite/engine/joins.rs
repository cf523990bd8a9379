//! Arrays that are put together from pieces, a block of rows at a time.

use ndlane::{DType, NDArray, Padding};

use super::cases::{Cases, values};
use super::copies::OF_EACH_WIDTH;
use crate::support::source_of;
use crate::testing::test;

/// The values of `parts` by turns: all that each has for one of so many `rows`.
fn by_turns(parts: &[NDArray], rows: usize) -> Vec<f64> {
    let all: Vec<_> = parts.iter().map(values).collect();
    (0..rows)
        .flat_map(|row| all.iter().flat_map(move |part| &part[row * (part.len() / rows)..][..part.len() / rows]))
        .copied()
        .collect()
}

#[test]
fn parts_of_any_layout_and_dtype_are_concatenated() {
    let mut cases = Cases::new(16);
    for round in 0..400 {
        let (mut shape, dtype) = (cases.shape(if round % 20 == 0 { 40_000 } else { 1500 }), cases.pick(&OF_EACH_WIDTH));
        let axis = cases.below(shape.len() + 1);
        shape.insert(axis, 0);
        let parts: Vec<_> = (0..1 + cases.below(9))
            .map(|_| {
                shape[axis] = cases.pick(&[0, 1, 1, 2, 3, 5]);
                let dtype = if cases.one_in(8) { DType::UInt8 } else { dtype };
                cases.array(&shape, dtype)
            })
            .collect();
        let joined = NDArray::concatenate(&parts, axis as isize).unwrap();
        assert!(values(&joined) == by_turns(&parts, shape[..axis].iter().product()), "{parts:?} along {axis}");
    }
}

#[test]
fn planes_become_channels() {
    let mut cases = Cases::new(17);
    for dtype in OF_EACH_WIDTH {
        let few = (2..=18).flat_map(|channels| [1, 15, 16, 50, 5003].map(|pixels| (channels, pixels)));
        // The last of the many planes are too few for a vector.
        for (channels, pixels) in few.chain([(3, 200_003), (300, 700), (1027, 50)]) {
            let planes: Vec<_> = (0..channels).map(|_| cases.buffer(pixels, dtype)).collect();
            assert!(values(&NDArray::stack(&planes, 1).unwrap()) == by_turns(&planes, pixels), "{channels} {planes:?}");
        }
    }
}

#[test]
fn borders_and_their_corners_hold_what_the_padding_says() {
    let mut cases = Cases::new(18);
    for round in 0..300 {
        let (shape, dtype) = (cases.shape(if round % 5 == 0 { 20_000 } else { 300 }), cases.pick(&OF_EACH_WIDTH));
        if shape.is_empty() || shape.contains(&0) {
            continue;
        }
        let array =
            if cases.one_in(2) { cases.array(&shape, dtype) } else { cases.array(&shape, dtype).copy().unwrap() };
        let widths: Vec<[usize; 2]> = shape
            .iter()
            .map(|&len| [0; 2].map(|_| if len < 3 && round % 5 == 0 { 0 } else { cases.pick(&[0, 0, 1, 2, 5]) }))
            .collect();
        let constants: Vec<i32> = (0..2 * shape.len() as i32).map(|side| 20 + side * (round % 2)).collect();
        let given =
            if round % 2 == 0 { 20.into() } else { NDArray::from_slice(&constants, &[shape.len(), 2]).unwrap().into() };
        let paddings = [Padding::Constant(given), Padding::Edge, Padding::Reflect, Padding::Symmetric, Padding::Wrap];
        let padding = &paddings[cases.below(7).saturating_sub(2)];

        // As in NumPy, one axis after another.
        let (mut expected, mut outer) = (values(&array), 1);
        for (axis, (&len, &[before, after])) in shape.iter().zip(&widths).enumerate() {
            let (inner, mut longer) = (expected.len() / outer / len, Vec::new());
            for matrix in expected.chunks(len * inner) {
                for place in -(before as isize)..(len + after) as isize {
                    match source_of(padding, place, len as isize) {
                        Some(source) => longer.extend(&matrix[source as usize * inner..][..inner]),
                        None => longer.extend(vec![f64::from(constants[2 * axis + usize::from(place >= 0)]); inner]),
                    }
                }
            }
            (expected, outer) = (longer, outer * (before + len + after));
        }
        assert!(values(&array.pad(&widths, padding).unwrap()) == expected, "{array:?} by {widths:?} of {padding:?}");
    }
}
