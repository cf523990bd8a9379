//! The operations that choose their steps by the dtype or by a constant operand.

use ndlane::{DType, Elementwise, NDArray, Order, Output, Scalar};

use super::cases::{Cases, rounded, scalars, values};
use crate::testing::test;

fn integer_dtypes() -> impl Iterator<Item = DType> {
    DType::ALL.iter().copied().filter(|dtype| dtype.is_integer())
}

fn integers(array: &NDArray) -> Vec<i128> {
    let whole = |value| if let Scalar::Int(whole) = value { whole } else { panic!("{value:?} is no integer") };
    scalars(array).into_iter().map(whole).collect()
}

/// The values around each end of the dtype's range and around 0, and then random ones of every size.
fn edges_and_noise(cases: &mut Cases, dtype: DType) -> NDArray {
    let (size, half) = (dtype.itemsize(), 1_i128 << (8 * dtype.itemsize() - 1));
    let edges = (-3..=3).flat_map(|near| [near, half + near]);
    let noise = (0..50).map(|_| (0..8).fold(0, |bits, _| bits << 8 | cases.below(256) as i64) >> cases.below(64));
    let bytes: Vec<u8> = edges.chain(noise.map(i128::from)).flat_map(|x| x.to_le_bytes()[..size].to_vec()).collect();
    NDArray::from_bytes(&bytes, &[bytes.len() / size], dtype, Order::C).unwrap()
}

#[test]
fn integers_divide_exactly_over_their_whole_range() {
    let mut cases = Cases::new(21);
    let mut operands: Vec<_> = integer_dtypes().map(|dtype| edges_and_noise(&mut cases, dtype)).collect();
    // 64-bit integers divide as doubles where all their neighbours are small enough, up to 50 bits.
    for (dtype, bits) in [DType::Int64, DType::UInt64].into_iter().flat_map(|dtype| (9..16).map(move |n| (dtype, n))) {
        operands.push(edges_and_noise(&mut cases, dtype).right_shift(bits).unwrap());
    }
    for b in operands {
        let dtype = b.dtype();
        let a = b.reshape(&[-1, 1]).unwrap();
        let [quotients, remainders, rests] =
            [a.floor_divide(&b), a.remainder(&b), a.fmod(&b)].map(|x| scalars(&x.unwrap()));
        let all = integers(&b);
        for (index, (a, b)) in all.iter().flat_map(|&a| all.iter().map(move |&b| (a, b))).enumerate() {
            let floor = if b == 0 { 0 } else { (a * b.signum()).div_euclid(b.abs()) };
            let wanted = if b == 0 { [0; 3] } else { [floor, a - floor * b, a % b] };
            let found = [quotients[index], remainders[index], rests[index]];
            assert_eq!(found, wanted.map(|whole| rounded(Scalar::Int(whole), dtype)), "{a} over {b} in {dtype}");
        }
    }
}

#[test]
fn a_constant_divisor_gives_what_an_array_of_it_does() {
    let mut cases = Cases::new(27);
    for dtype in integer_dtypes() {
        let (dividends, bits) = (edges_and_noise(&mut cases, dtype), 8 * dtype.itemsize() as u32);
        for divisor in (0..bits).flat_map(|bit| [1_i128 << bit, (1 << bit) - 1, -1 << bit]).map(Scalar::Int) {
            let Ok(array) = NDArray::full(&[1], divisor, dtype, Order::C) else {
                assert!(dividends.floor_divide(divisor).is_err() && dividends.remainder(divisor).is_err());
                continue;
            };
            let found = [dividends.floor_divide(divisor), dividends.remainder(divisor)];
            for (found, wanted) in found.into_iter().zip([dividends.floor_divide(&array), dividends.remainder(&array)])
            {
                assert_eq!(integers(&found.unwrap()), integers(&wanted.unwrap()), "{dtype} over {divisor:?}");
            }
        }
    }
}

#[test]
fn floats_divide_by_a_constant_to_the_bits_that_an_array_of_it_gives() {
    let mut cases = Cases::new(29);
    let powers = [-1074, -1023, -149, -128, -127, -122, -1, 0, 3, 122, 127, 1023].map(|power| libm::ldexp(1.0, power));
    for (bits, dtype) in [(DType::UInt32, DType::Float32), (DType::UInt64, DType::Float64)] {
        let x = edges_and_noise(&mut cases, bits).view(dtype).unwrap();
        for divisor in powers.into_iter().chain([-4.0, 3.0, 6.0, 0.1, 0.0, f64::INFINITY]) {
            let each = NDArray::full(x.shape(), divisor, dtype, Order::C).unwrap();
            // To name the dtype makes it a step of a program.
            let planned = Elementwise::Divide.apply(&[(&x).into(), divisor.into()], Output::NEW.dtype(dtype));
            let [direct, planned, wanted] =
                [x.divide(divisor), planned, x.divide(&each)].map(|x| format!("{:?}", values(&x.unwrap())));
            assert_eq!([&direct, &planned], [&wanted; 2], "over {divisor:e} in {dtype}");
        }
    }
}

#[test]
fn every_byte_divides_exactly_by_every_constant() {
    let dividends = NDArray::arange(0, 256, 1, DType::UInt8).unwrap();
    for divisor in 1..=u8::MAX {
        let found = [dividends.floor_divide(divisor), dividends.remainder(divisor)];
        let (quotients, remainders): (Vec<_>, Vec<_>) = (0..=u8::MAX).map(|x| (x / divisor, x % divisor)).unzip();
        assert_eq!(found.map(|x| x.unwrap().to_vec::<u8>().unwrap()), [quotients, remainders], "over {divisor}");
    }
}

#[test]
fn shifts_move_every_bit_out_from_the_width_on() {
    let mut cases = Cases::new(24);
    for dtype in integer_dtypes() {
        let (x, width) = (edges_and_noise(&mut cases, dtype), 8 * dtype.itemsize() as i128);
        let counts = NDArray::concatenate(&[NDArray::arange(0, 66, 1, dtype).unwrap(), x.clone()], 0).unwrap();
        let check = |x: &NDArray, counts: &NDArray| {
            let (left, right) = (x.left_shift(counts).unwrap(), x.right_shift(counts).unwrap());
            let [x, counts] = [x, counts].map(|operand| integers(&operand.broadcast_to(left.shape()).unwrap()));
            for (((x, count), left), right) in x.into_iter().zip(counts).zip(scalars(&left)).zip(integers(&right)) {
                let moved = if (0..width).contains(&count) { count } else { width };
                let wanted = (rounded(Scalar::Int(x << moved), dtype), x >> moved);
                assert_eq!((left, right), wanted, "{x} by {count} in {dtype}");
            }
        };
        check(&x.reshape(&[-1, 1]).unwrap(), &counts);
        for index in 0..counts.size() as isize {
            check(&x, &counts.take(index as i32, None).unwrap());
        }
    }
}

#[test]
fn a_constant_exponent_gives_integers_the_powers_of_an_array_of_it() {
    let mut cases = Cases::new(22);
    for (dtype, exponent) in integer_dtypes().flat_map(|dtype| [0, 1, 2, 3, 6, 13, 127].map(|n| (dtype, n))) {
        let base = edges_and_noise(&mut cases, dtype);
        let exponents = NDArray::full(base.shape(), exponent, dtype, Order::C).unwrap();
        assert_eq!(integers(&base.power(exponent).unwrap()), integers(&base.power(exponents).unwrap()));
    }
}

#[test]
fn a_constant_exponent_keeps_floats_within_three_ulp() {
    let mut cases = Cases::new(23);
    let noise = (0..2000).map(|_| f32::from_bits((cases.below(1 << 16) << 16 | cases.below(1 << 16)) as u32));
    let bases: Vec<f32> = noise.chain([0.0, -0.0, 1.0, -1.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN]).collect();
    let array = NDArray::from_slice(&bases, &[bases.len()]).unwrap();
    for exponent in -3..=5 {
        for (base, found) in bases.iter().zip(array.power(exponent).unwrap().to_vec::<f32>().unwrap()) {
            let wanted = f64::from(*base).powi(exponent) as f32;
            let is_near = found.to_bits().abs_diff(wanted.to_bits()) <= 3 || found.is_nan() && wanted.is_nan();
            assert!(is_near, "{base} to the {exponent} is {wanted}, not {found}");
        }
    }
}

#[test]
fn a_constant_half_is_a_square_root_as_in_numpy() {
    let roots = NDArray::from_slice(&[9.0, -0.0, f64::NEG_INFINITY], &[3]).unwrap().power(0.5).unwrap();
    assert_eq!(format!("{:?}", values(&roots)), "[3.0, -0.0, NaN]");
}

#[test]
fn the_first_power_is_a_new_array() {
    let base = NDArray::ones(&[3], DType::Float32, Order::C).unwrap();
    base.power(1).unwrap().set(&[0], 5).unwrap();
    assert_eq!(values(&base), [1.0; 3]);
}

#[test]
fn integers_are_finite_and_have_their_signs() {
    let mut cases = Cases::new(24);
    for x in integer_dtypes().map(|dtype| edges_and_noise(&mut cases, dtype)) {
        let answers = [x.isnan(), x.isinf(), x.isfinite()].map(|answer| values(&answer.unwrap()));
        assert_eq!(answers, [0.0, 0.0, 1.0].map(|answer| vec![answer; x.size()]));
        let signs: Vec<f64> = integers(&x).into_iter().map(|x| f64::from(x < 0)).collect();
        assert_eq!(values(&x.signbit().unwrap()), signs);
    }
}

#[test]
fn any_byte_but_zero_is_true() {
    let bytes = NDArray::from_slice(&[0_i8, 1, 2, -128, -1], &[5]).unwrap();
    let truths = [bytes.logical_and(4), bytes.logical_xor(0), bytes.select(true, false)];
    for truth in truths {
        assert_eq!(truth.unwrap().tobytes(Order::C).unwrap(), [0, 1, 1, 1, 1]);
    }
    assert_eq!(bytes.any(..).unwrap().tobytes(Order::C).unwrap(), [1]);
}
