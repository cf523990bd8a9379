use ndlane::{DType, NDArray, Order, Scalar};

use super::cases::{Cases, rounded, scalars, values};
use crate::support::sliced;
use crate::testing::test;

const SPECS: [&str; 6] = [":", "::-1", ":, ::-1", ":, :-1", "::-1, 1:", "::2, ::-2"];

#[test]
fn a_copy_between_any_two_layouts_keeps_every_element() {
    let mut cases = Cases::new(5);
    for round in 0..400 {
        let shape = cases.shape(if round % 40 == 0 { 80_000 } else { 1200 });
        let (dtype, own) = (cases.pick(DType::ALL), cases.within(&shape));
        let (source, target) = (cases.array(&own, dtype), cases.array(&shape, dtype));
        target.assign(&source).unwrap();
        assert!(values(&target) == values(&source.broadcast_to(&shape).unwrap()), "{source:?} to {target:?}");
    }
}

#[test]
fn few_channels_are_split_joined_dropped_reversed_and_repeated() {
    let mut cases = Cases::new(13);
    for dtype in [DType::UInt8, DType::Int16, DType::Float32, DType::Float64] {
        for (channels, pixels) in
            (1..=18).chain([31, 33, 64, 65, 127]).flat_map(|channels| [(channels, 33), (channels, 101)])
        {
            let table = cases.buffer(pixels * channels, dtype).reshape(&[-1, channels as isize]).unwrap();
            let planes = table.reshape(&[channels as isize, -1]).unwrap().t().unwrap();
            for (source, spec) in [&table, &planes].into_iter().flat_map(|source| SPECS.map(|spec| (source, spec))) {
                let view = sliced(source, spec);
                let repeated = sliced(source, ":, :1").broadcast_to(table.shape()).unwrap();
                for view in [view.t().unwrap(), view, repeated] {
                    assert!(values(&view.copy().unwrap()) == values(&view), "{view:?}");
                }
            }
        }
    }
}

#[test]
fn many_short_axes_are_permuted_at_every_width() {
    let mut cases = Cases::new(16);
    for round in 0..240 {
        let mut room = if round % 20 == 0 { 60_000 } else { 4000 };
        let mut extent = |cases: &mut Cases| {
            let extent = cases.pick(&[2, 2, 3, 3, 4, 5, 7, 8, 16, 21, 70, 300]).min(room);
            room /= extent;
            extent as isize
        };
        let shape: Vec<isize> = (0..3 + cases.below(4)).map(|_| extent(&mut cases)).collect();
        let order: Vec<isize> = cases.permutation(shape.len()).into_iter().map(|axis| axis as isize).collect();
        let dtype = cases.pick(&[DType::UInt8, DType::Int16, DType::Float32, DType::Float64]);
        let buffer = cases.buffer(shape.iter().product::<isize>() as usize, dtype);
        let view = buffer.reshape(&shape).unwrap().transpose(&order).unwrap();
        let (copy, wanted) = (view.copy().unwrap(), values(&view));
        assert!(values(&copy) == wanted, "{view:?}");
        assert!(values(&view.add(&copy).unwrap()).iter().zip(&wanted).all(|(sum, one)| *sum == 2.0 * one), "{view:?}");
    }
}

#[test]
fn whole_pixels_are_repeated() {
    let mut cases = Cases::new(14);
    for (dtype, channels) in
        [DType::UInt8, DType::Float32].into_iter().flat_map(|dtype| (1..7).map(move |n| (dtype, n)))
    {
        for times in 2..6 {
            let view = cases.array(&[301, 1, channels], dtype).broadcast_to(&[301, times, channels]).unwrap();
            assert!(values(&view.copy().unwrap()) == values(&view), "{view:?}");
        }
    }
}

#[test]
fn the_vector_casts_agree_with_those_of_single_elements() {
    let mut cases = Cases::new(6);
    let powers = (0..65).map(|bits| 2_f64.powi(bits)).flat_map(|power| [power, -power, power - 1.0, -power - 1.0]);
    let edges: Vec<f64> =
        powers.chain([0.0, -0.0, 0.5, -1.5, 1e300, f64::NAN, f64::INFINITY, f64::NEG_INFINITY]).collect();
    let text = |value: Scalar| format!("{value:?}");
    for &from in DType::ALL {
        let bytes: Vec<u8> = (0..(edges.len() + 50) * from.itemsize()).map(|_| cases.below(256) as u8).collect();
        let source = NDArray::from_bytes(&bytes, &[edges.len() + 50], from, Order::C).unwrap();
        edges.iter().enumerate().for_each(|(index, &edge)| source.set(&[index as isize], edge).unwrap());
        for &to in DType::ALL {
            for (value, cast) in scalars(&source).into_iter().zip(scalars(&source.astype(to).unwrap())) {
                assert_eq!(text(cast), text(rounded(value, to)), "{value:?} from {from} to {to}");
            }
        }
    }
}

#[test]
fn a_float_truncates_and_saturates_and_nan_is_zero() {
    let floats = NDArray::from_slice(&[-1.9_f32, 1.9, 300.0, -300.0, f32::NAN], &[5]).unwrap();
    assert_eq!(floats.to_vec::<i8>().unwrap(), [-1, 1, 127, -128, 0]);
    assert_eq!(floats.to_vec::<u8>().unwrap(), [0, 1, 255, 0, 0]);
}
