//! The CRC-32 of a member.
//!
//! wasm has no carry-less product. But the CRC's polynomial divides x³⁰⁰ + x¹⁵⁵ + x¹¹⁷ + x⁸⁹ + 1, also where x stands for
//! a whole vector. So a vector may be replaced by copies of it at four later places, and only the last 300 need tables.

use std::hint::black_box;
use std::sync::LazyLock;

use bytemuck::{cast, cast_slice};
use crc::{CRC_32_ISO_HDLC, Crc, Table};

use crate::simd::u8x16;

/// The degree of that multiple, and how far its other terms move a vector.
const DEGREE: usize = 300;
const MOVES: [usize; 4] = [DEGREE - 155, DEGREE - 117, DEGREE - 89, DEGREE];
const RING: usize = DEGREE.next_power_of_two();

/// The CRC of the bytes so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Checksum(pub(super) u32);

impl Checksum {
    pub(super) fn update(&mut self, bytes: &[u8]) {
        let (vectors, rest) = bytes.as_chunks::<16>();
        if vectors.len() < 2 * DEGREE {
            return self.update_by_tables(bytes);
        }
        let (mut moved, mut last) = ([u8x16::ZERO; RING], [u8x16::ZERO; DEGREE]);
        // The register goes into the first bytes, and starts again from 0.
        moved[RING - DEGREE] = cast([!self.0, 0, 0, 0]);
        self.0 = !0;
        let (early, late) = vectors.split_at(vectors.len() - DEGREE);
        for (place, &vector) in early.iter().enumerate() {
            moved[place % RING] = with_arrivals(vector, place, &moved);
        }
        for ((place, &vector), kept) in (early.len()..).zip(late).zip(&mut last) {
            *kept = with_arrivals(vector, place, &moved);
            moved[place % RING] = u8x16::ZERO;
        }
        self.update_by_tables(cast_slice(&last));
        self.update_by_tables(rest);
    }

    /// The tables are computed at first use: as constants they would add 16 KB to the download.
    #[inline(never)]
    fn update_by_tables(&mut self, bytes: &[u8]) {
        static CRC: LazyLock<Crc<u32, Table<16>>> =
            LazyLock::new(|| Crc::<u32, Table<16>>::new(black_box(&CRC_32_ISO_HDLC)));
        let mut digest = CRC.digest_with_initial((!self.0).reverse_bits());
        digest.update(bytes);
        self.0 = digest.finalize();
    }
}

/// The `vector` at a `place`, with the earlier ones that have been `moved` there.
#[inline(always)]
fn with_arrivals(vector: [u8; 16], place: usize, moved: &[u8x16; RING]) -> u8x16 {
    let from = |way: usize| moved[place.wrapping_sub(MOVES[way]) % RING];
    cast::<_, u8x16>(vector) ^ from(0) ^ from(1) ^ from(2) ^ from(3)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::test;

    #[test]
    fn the_crc_does_not_depend_on_how_the_bytes_are_cut() {
        let bytes: Vec<u8> = (0..70_001_u32).map(|index| (index.wrapping_mul(index) >> 7 ^ index) as u8).collect();
        let expected = Crc::<u32>::new(&CRC_32_ISO_HDLC).checksum(&bytes);
        for len in [1000, 32 * DEGREE - 1, 32 * DEGREE, 32 * DEGREE + 17, 32 * RING, 33_333, bytes.len()] {
            let mut crc = Checksum::default();
            bytes.chunks(len).for_each(|piece| crc.update(piece));
            assert_eq!(crc.0, expected, "in pieces of {len}");
        }
    }
}
