//! NumPy's `SeedSequence`: spreads a seed of any length over the generator's state.

const POOL_LEN: usize = 4;

/// A hash of one word, whose constant moves on with each use.
struct Hasher {
    constant: u32,
    multiplier: u32,
}

impl Hasher {
    fn hash(&mut self, word: u32) -> u32 {
        let word = word ^ self.constant;
        self.constant = self.constant.wrapping_mul(self.multiplier);
        fold(word.wrapping_mul(self.constant))
    }
}

fn fold(word: u32) -> u32 {
    word ^ (word >> 16)
}

fn mix(held: u32, new: u32) -> u32 {
    fold(held.wrapping_mul(0xca01_f9dd).wrapping_sub(new.wrapping_mul(0x4973_f715)))
}

/// Four words, each of which depends on every bit of `seed`.
pub(super) fn expand(seed: &[u32]) -> [u64; 4] {
    let mut intake = Hasher { constant: 0x43b0_d7e5, multiplier: 0x931e_8875 };
    let mut pool: [u32; POOL_LEN] = std::array::from_fn(|place| intake.hash(seed.get(place).copied().unwrap_or(0)));
    for source in 0..POOL_LEN {
        for target in (0..POOL_LEN).filter(|&target| target != source) {
            pool[target] = mix(pool[target], intake.hash(pool[source]));
        }
    }
    for &word in seed.iter().skip(POOL_LEN) {
        pool = pool.map(|held| mix(held, intake.hash(word)));
    }
    let mut outlet = Hasher { constant: 0x8b51_f9dd, multiplier: 0x58f3_8ded };
    bytemuck::cast(std::array::from_fn::<u32, 8, _>(|place| outlet.hash(pool[place % POOL_LEN])))
}
