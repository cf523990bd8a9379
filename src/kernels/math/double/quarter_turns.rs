//! Payne and Hanek's reduction of a large angle: its product with just those digits of 2/π that give no whole turns.

use bytemuck::{bytes_of, pod_read_unaligned};

use crate::kernels::math::extended::Extended;

/// 2/π · 2^[`SCALE`], from the lowest word up.
#[rustfmt::skip]
static QUARTERS_PER_RADIAN: [u64; 20] = [
    0x6bfb_5fb1_1f8d_5d08, 0x3d07_39f7_8a52_92ea, 0x7527_bac7_ebe5_f17b, 0x4f46_3f66_9e5f_ea2d, 0x6d36_7ecf_27cb_09b7,
    0xef2f_118b_5a0a_6d1f, 0x1ff8_97ff_de05_980f, 0x9c84_5f8b_bdf9_283b, 0x3991_d639_8353_39f4, 0xe99c_7026_b45f_7e41,
    0xe882_35f5_2ebb_4484, 0xfe1d_eb1c_b129_a73e, 0x0649_2eea_09d1_921c, 0xb724_6e3a_424d_d2e0, 0xfe51_63ab_debb_c561,
    0xdb62_9599_3c43_9041, 0xfc27_57d1_f534_ddc0, 0xa2f9_836e_4e44_1529, 0, 0,
];
const SCALE: usize = 1152;
/// The bits in a digit. Two products of digits and a carry fit 64 bits, as wasm has no wider product.
const DIGIT: usize = 30;
/// The digits after the point. The mantissa spoils 53 bits of them, and up to 62 more cancel.
const PLACES: usize = 6;

/// The low bits of the number of quarter turns that is nearest to `a`, and the part of one that is left.
///
/// `a` is finite, and at least 2²⁰.
#[inline(never)]
pub(super) fn quarter_turns(a: f64) -> (u64, Extended) {
    const MASK: u64 = (1 << DIGIT) - 1;
    let (bits, table) = (a.to_bits(), bytes_of(&QUARTERS_PER_RADIAN));
    let (low, high) = (bits & MASK, (bits << 11 | 1 << 63) >> (11 + DIGIT));
    let first = SCALE + 1075 - (bits >> 52) as usize - PLACES * DIGIT;
    let (mut digits, mut carry) = ([0; PLACES + 1], 0);
    for (place, digit) in digits.iter_mut().enumerate() {
        let at = first + place * DIGIT;
        let factor = pod_read_unaligned::<u64>(&table[at / 8..][..8]) >> (at % 8) & MASK;
        let sum = low * factor + carry;
        (*digit, carry) = ((sum & MASK) as i32, high * factor + (sum >> DIGIT));
    }
    let rounds_up = digits[PLACES - 1] >> (DIGIT - 1);
    digits[PLACES - 1] -= rounds_up << DIGIT;
    let (mut rest, mut weight) = (Extended::from(0.0), 1.0);
    for &digit in digits[1..PLACES].iter().rev() {
        weight /= f64::from(1 << DIGIT);
        let sum = Extended::ordered_sum(rest.high, f64::from(digit) * weight);
        rest = Extended { high: sum.high, low: rest.low + sum.low };
    }
    ((digits[PLACES] + rounds_up) as u64, rest)
}
