//! `bias_add` and its gradient.

use ndlane::ChannelFormat::{self, Nchw, Nhwc};
use ndlane::DType::{BFloat16, Float16, Float32, Float64};
use ndlane::{ErrorKind, NDArray, Order};

use super::{assert_holds, assert_refused, counting, layouts, values};
use crate::testing::test;

const SHAPES: [&[usize]; 6] =
    [&[5, 3], &[2, 19, 3], &[2, 3, 5, 4], &[2, 3, 1, 2, 17], &[2, 2, 3, 1, 2, 3], &[1, 3, 2, 1, 2, 2, 2]];

/// The number of channels, and the channel of each element in C order.
fn channels(shape: &[usize], format: ChannelFormat) -> (usize, impl Iterator<Item = usize>) {
    let axis = if format == Nhwc { shape.len() - 1 } else { 1 };
    let (count, run) = (shape[axis], shape[axis + 1..].iter().product::<usize>());
    (count, (0..shape.iter().product()).map(move |place: usize| place / run % count))
}

#[test]
fn a_bias_follows_the_channel_at_every_rank_and_in_every_layout() {
    for (shape, format) in SHAPES.into_iter().flat_map(|shape| [(shape, Nhwc), (shape, Nchw)]) {
        let (count, of_each) = channels(shape, format);
        let expected: Vec<f64> =
            of_each.enumerate().map(|(place, channel)| (place + 1 + 1000 * (channel + 1)) as f64).collect();
        let (x, bias) = (counting(shape, Float32, Order::C), counting(&[count], Float32, Order::C) * 1000);
        for (x, bias) in layouts(&x).iter().zip(layouts(&bias)) {
            assert_holds(&x.bias_add(&bias, format, None).unwrap(), shape, &expected);
            for out in layouts(x).iter().chain([x]) {
                x.bias_add(&bias, format, Some(out)).unwrap();
                assert_holds(out, shape, &expected);
            }
        }
    }
}

#[test]
fn a_bias_of_any_float_dtype_takes_that_of_the_input() {
    let floats = [Float16, BFloat16, Float32, Float64];
    for (dtype, bias_dtype) in floats.into_iter().flat_map(|dtype| floats.map(|other| (dtype, other))) {
        let bias = counting(&[1, 2, 1], bias_dtype, Order::C) / 2;
        let result = counting(&[1, 2, 2], dtype, Order::C).bias_add(bias, Nchw, None).unwrap();
        assert_eq!(result.dtype(), dtype);
        assert_holds(&result, &[1, 2, 2], &[1.5, 2.5, 4.0, 5.0]);
    }
}

#[test]
fn the_gradient_sums_each_channel() {
    for (shape, format) in SHAPES.into_iter().flat_map(|shape| [(shape, Nhwc), (shape, Nchw)]) {
        let (count, of_each) = channels(shape, format);
        let mut expected = vec![0.0; count];
        of_each.enumerate().for_each(|(place, channel)| expected[channel] += place as f64 + 1.0);
        for gradient in layouts(&counting(shape, Float32, Order::C)) {
            assert_holds(&gradient.bias_add_grad(format).unwrap(), &[count], &expected);
        }
    }
}

#[test]
fn a_bias_that_does_not_fit_writes_nothing() {
    let x = counting(&[2, 4], Float32, Order::C);
    for shape in [&[2][..], &[1], &[2, 2]] {
        let bias = NDArray::ones(shape, Float32, Order::C).unwrap();
        assert_refused(x.bias_add(bias, Nhwc, Some(&x)), ErrorKind::Shape, "biasAdd");
    }
    assert_eq!(values(&x), values(&counting(&[8], Float32, Order::C)));
    assert_refused(x.tad(0, 1).unwrap().bias_add_grad(Nchw), ErrorKind::Shape, "biasAddGrad");
}
