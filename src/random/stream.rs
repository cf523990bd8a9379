//! O'Neill's PCG64 (XSL RR 128/64), and the draws that NumPy makes from it.

const MULTIPLIER: u128 = 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645;

/// A stream of random bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Stream {
    pub(crate) state: u128,
    pub(crate) increment: u128,
    /// The high half of a draw whose low half was used.
    pub(crate) spare: Option<u32>,
}

/// The wrapping product. Rust's own is a call in wasm, which costs more than the rest of a draw.
#[inline(always)]
pub(super) fn multiply(a: u128, b: u128) -> u128 {
    if !cfg!(target_arch = "wasm32") {
        return a.wrapping_mul(b);
    }
    let halves = |word: u64| (word & 0xffff_ffff, word >> 32);
    let ((a0, a1), (b0, b1)) = (halves(a as u64), halves(b as u64));
    let middle = a1 * b0 + ((a0 * b0) >> 32);
    let carried = a1 * b1 + (middle >> 32) + ((a0 * b1 + halves(middle).0) >> 32);
    let crossed = ((a >> 64) as u64).wrapping_mul(b as u64).wrapping_add((a as u64).wrapping_mul((b >> 64) as u64));
    (u128::from(carried.wrapping_add(crossed)) << 64) | u128::from((a as u64).wrapping_mul(b as u64))
}

/// The top 53 bits, as a fraction.
#[inline(always)]
pub(super) fn fraction_64(bits: u64) -> f64 {
    (bits >> 11) as i64 as f64 / (1_u64 << 53) as f64
}

/// The top 24 bits, as a fraction.
#[inline(always)]
pub(super) fn fraction_32(bits: u32) -> f32 {
    (bits >> 8) as i32 as f32 / (1 << 24) as f32
}

impl Stream {
    pub(super) fn new(seed: [u64; 4]) -> Self {
        let join = |high: u64, low: u64| (u128::from(high) << 64) | u128::from(low);
        let increment = (join(seed[2], seed[3]) << 1) | 1;
        let mut stream = Self { state: increment.wrapping_add(join(seed[0], seed[1])), increment, spare: None };
        stream.skip(1);
        stream
    }

    #[inline(always)]
    pub(super) fn next_u64(&mut self) -> u64 {
        self.state = multiply(self.state, MULTIPLIER).wrapping_add(self.increment);
        ((self.state >> 64) as u64 ^ self.state as u64).rotate_right((self.state >> 122) as u32)
    }

    #[inline(always)]
    pub(super) fn next_u32(&mut self) -> u32 {
        if let Some(spare) = self.spare.take() {
            return spare;
        }
        let bits = self.next_u64();
        self.spare = Some((bits >> 32) as u32);
        bits as u32
    }

    /// A value in `[0, 1)`.
    pub(super) fn fraction(&mut self) -> f64 {
        fraction_64(self.next_u64())
    }

    /// Passes over `count` draws of 64 bits, by repeated squaring of the step.
    pub(super) fn skip(&mut self, mut count: usize) {
        let (mut factor, mut offset) = (MULTIPLIER, self.increment);
        while count > 0 {
            if count & 1 == 1 {
                self.state = self.state.wrapping_mul(factor).wrapping_add(offset);
            }
            (factor, offset) = (factor.wrapping_mul(factor), offset.wrapping_mul(factor.wrapping_add(1)));
            count >>= 1;
        }
    }

    /// One value from 0 to `greatest`, as [`super::integers`] would give it.
    #[inline]
    pub(super) fn up_to(&mut self, greatest: u32) -> u32 {
        let count = u64::from(greatest) + 1;
        if count == 1 {
            return 0;
        }
        loop {
            let product = u64::from(self.next_u32()) * count;
            let low = u64::from(product as u32);
            if low >= count || low >= (1 << 32) % count {
                return (product >> 32) as u32;
            }
        }
    }
}
