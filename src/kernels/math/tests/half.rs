use half::{bf16, f16};

use crate::kernels::math::half::{bf16_to_f32, f16_to_f32, f32_to_bf16, f32_to_f16, round_to_odd_f32};
use crate::simd::{f32x4, u16x8};
use crate::testing::test;

fn same(a: f32, b: f32) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}

#[test]
fn every_half_widens_exactly() {
    for first in (0..=u16::MAX).step_by(8) {
        let bits: [u16; 8] = std::array::from_fn(|lane| first + lane as u16);
        let halves: [f32; 8] = bytemuck::cast(f16_to_f32(u16x8::from(bits)));
        let brains: [f32; 8] = bytemuck::cast(bf16_to_f32(u16x8::from(bits)));
        for lane in 0..8 {
            assert!(same(halves[lane], f16::from_bits(bits[lane]).to_f32()), "{:#x}", bits[lane]);
            assert!(same(brains[lane], bf16::from_bits(bits[lane]).to_f32()), "{:#x}", bits[lane]);
        }
    }
}

#[test]
fn narrowing_rounds_to_nearest_even() {
    for top in 0..=u32::from(u16::MAX) {
        // The ties of both types, and their neighbours.
        let values = [0, 1, 0x1000, 0x3000, 0x7fff, 0x8000, 0xefff, 0xf000].map(|low| f32::from_bits(top << 16 | low));
        let vectors: [f32x4; 2] = bytemuck::cast(values);
        let (halves, brains) = (f32_to_f16(vectors).to_array(), f32_to_bf16(vectors).to_array());
        for (lane, x) in values.into_iter().enumerate() {
            assert!(same(f16::from_bits(halves[lane]).to_f32(), f16::from_f32(x).to_f32()), "{x}");
            assert!(same(bf16::from_bits(brains[lane]).to_f32(), bf16::from_f32(x).to_f32()), "{x}");
        }
    }
}

#[test]
fn a_double_is_rounded_once() {
    let two = |n| libm::scalbn(1.0, n);
    let cases = [
        (1.0 + two(-11), 1.0),
        (1.0 + two(-11) + two(-30), 1.0 + two(-10)),
        (1.0 + 3.0 * two(-11) - two(-40), 1.0 + two(-10)),
        (0.75 * two(-24), two(-24)),
        (65519.999, 65504.0),
        (65520.0, f64::INFINITY),
        (-1e300, f64::NEG_INFINITY),
        (-1e-300, -0.0),
        (f64::NAN, f64::NAN),
    ];
    for (x, expected) in cases {
        let bits = f32_to_f16([f32x4::splat(round_to_odd_f32(x)); 2]).to_array()[0];
        assert!(same(f16::from_bits(bits).to_f32(), expected as f32), "{x}");
    }
    for (x, bits) in [(two(-134), 0), (two(-134) + two(-180), 1), (3.0 * two(-134) - two(-180), 1), (two(-140), 0)] {
        assert_eq!(f32_to_bf16([f32x4::splat(round_to_odd_f32(x)); 2]).to_array()[0], bits, "{x}");
    }
}
