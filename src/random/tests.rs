//! The expected values are those of `numpy.random.default_rng`.

use super::Generator;
use crate::testing::test;
use crate::{DType, Element, NDArray, Result};

fn values<T: Element>(array: Result<NDArray>) -> Vec<T> {
    array.unwrap().to_vec().unwrap()
}

#[test]
fn seeds_of_any_length_give_numpys_stream() {
    let first = |mut generator: Generator| values::<f64>(generator.random(&[1], DType::Float64));
    assert_eq!(first(Generator::new(0)), [0.6369616873214543]);
    assert_eq!(first(Generator::from_words(&[5, 0, 1])), [0.7426581154321283]);
    assert_eq!(first(Generator::from_words(&[1, 2, 3, 4, 5, 6])), [0.6218049217551649]);
}

#[test]
fn chunks_continue_one_stream() {
    let mut generator = Generator::new(7);
    assert_eq!(values::<f64>(generator.random(&[100_000], DType::Float64))[16384], 0.7664299727691452);
    assert_eq!(values::<f64>(generator.random(&[], DType::Float64)), [0.6944706491282112]);
}

#[test]
fn half_a_draw_is_kept_for_the_next_call() {
    let mut generator = Generator::new(1);
    assert_eq!(values::<f32>(generator.random(&[3], DType::Float32)), [0.47318864, 0.51182157, 0.7551675]);
    assert_eq!(values::<f32>(generator.random(&[2], DType::Float32)), [0.95046365, 0.034852505]);
    assert_eq!(values::<f64>(generator.random(&[1], DType::Float64)), [0.9486494471372439]);
}

#[test]
fn integers_of_every_width_are_numpys() {
    let draw = |low, high, count, dtype| values::<u64>(Generator::new(2).integers(low, high, &[count], dtype));
    assert_eq!(draw(-5, 100, 5, DType::Int32), [82, 22, 6, 26, 38]);
    assert_eq!(draw(0, 200, 6, DType::UInt8), [150, 68, 83, 56, 2, 194]);
    assert_eq!(draw(0, (1 << 63) + 1, 2, DType::UInt64), [2412946043537042528, 7509906927484655759]);
}

#[test]
fn permutations_and_samples_are_numpys() {
    let p = NDArray::from_slice(&[0.1, 0.0, 0.6, 0.3], &[4]).unwrap();
    let choose = |count, size, replace, p| values::<i32>(Generator::new(3).choice(count, &[size], replace, p));
    assert_eq!(values::<i32>(Generator::new(3).permutation(8)), [6, 7, 2, 1, 4, 5, 3, 0]);
    assert_eq!(choose(10, 4, false, None), [2, 0, 1, 5]);
    assert_eq!(choose(20_000, 500, false, None)[..3], [12716, 15203, 6886]);
    assert_eq!(choose(4, 6, true, Some(&p)), [0, 2, 3, 2, 0, 2]);
    assert_eq!(choose(4, 3, false, Some(&p)), [0, 2, 3]);
}

#[test]
fn normal_values_follow_numpys_into_the_tails() {
    let drawn = values::<f64>(Generator::new(4).normal(0, 1, &[50_000], DType::Float64));
    let (greatest, least) = drawn.iter().fold((0.0, 0.0), |(high, low), &x| (x.max(high), x.min(low)));
    let expected = [-0.6517911526116896, -0.28545151005252184, 3.9114034352720592, -4.056928533204248];
    for (actual, expected) in [drawn[0], drawn[49_999], greatest, least].into_iter().zip(expected) {
        assert!((actual / expected - 1.0).abs() < 1e-12, "{actual} is not {expected}");
    }
}

#[test]
fn a_large_draw_is_the_same_as_many_small_ones() {
    type Draw = fn(&mut Generator, &[usize]) -> Result<NDArray>;
    let draws: [Draw; 5] = [
        |generator, shape| generator.normal(0, 1, shape, DType::Float64),
        // About half of the words are rejected in these two.
        |generator, shape| generator.integers(-5, 1 << 31, shape, DType::Int64),
        |generator, shape| generator.integers(0, (1 << 63) + 1, shape, DType::UInt64),
        |generator, shape| generator.integers(-7, 1000, shape, DType::Int32),
        |generator, shape| generator.choice(3, shape, true, None),
    ];
    for draw in draws {
        let mut whole = Generator::new(6);
        whole.random(&[1], DType::Float32).unwrap();
        let mut pieces = whole.clone();
        let bytes = |array: Result<NDArray>| array.unwrap().tobytes(crate::Order::C).unwrap();
        let small: Vec<u8> = (0..301).flat_map(|_| bytes(draw(&mut pieces, &[499]))).collect();
        assert!(bytes(draw(&mut whole, &[301 * 499])) == small);
        assert_eq!(whole, pieces);
    }
}

#[test]
fn narrow_integers_are_numpys_to_the_end_of_a_large_draw() {
    let mut generator = Generator::new(8);
    let mut last = |high, count, dtype| values::<u32>(generator.integers(0, high, &[count], dtype)).pop().unwrap();
    let found = [last(129, 400_001, DType::UInt8), last(40_000, 200_003, DType::UInt16), last(1000, 1, DType::Int32)];
    assert_eq!(found, [32, 17577, 255]);
}

#[test]
fn a_failed_call_leaves_the_generator_as_it_was() {
    let mut generator = Generator::new(5);
    let deep = NDArray::zeros(&[1; 32], DType::Int8, crate::Order::C).unwrap();
    assert!(
        generator
            .choice_of(&deep.broadcast_to(&[[3].as_slice(), &[1; 31]].concat()).unwrap(), &[2, 2], true, None)
            .is_err()
    );
    assert!(generator.normal(0, -1, &[3], DType::Float64).is_err());
    assert!(generator.integers(0, 300, &[3], DType::UInt8).is_err());
    assert_eq!(generator, Generator::new(5));
}

#[test]
fn unseeded_generators_differ() {
    assert_ne!(Generator::from_entropy().unwrap(), Generator::from_entropy().unwrap());
}
