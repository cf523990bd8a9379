//! Elements to keys and back.

use std::hint::black_box;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::{CHUNK, Key};
use crate::dtype::{DType, Kind};
use crate::parallel;
use crate::simd::{Vector, unrolled, written_out};

/// How the elements of a dtype map to keys: `i64` for 8-byte elements, `i32` for the others.
///
/// Every NaN gets the one greatest key, in either direction.
#[derive(Clone, Copy)]
pub(crate) struct Coding {
    dtype: DType,
    descending: bool,
    signed_zeros: bool,
}

/// The bits of an element, as the signed integer of its width.
trait Bits: Pod + Into<i64> {
    const MAX: i64 = i64::MAX >> (64 - 8 * size_of::<Self>());
    fn truncate(value: i64) -> Self;
}

macro_rules! bits {
    ($($bits:ty),+) => {$(
        impl Bits for $bits {
            #[inline(always)]
            fn truncate(value: i64) -> Self {
                value as Self
            }
        }
    )+};
}
bits!(i8, i16, i32, i64);

#[inline(always)]
fn convert<A: Copy, B>(from: &[A], to: &mut [B], each: impl Fn(A) -> B) {
    // The compiler makes vectors of whole groups.
    let len = from.len().min(to.len());
    let ((from, from_rest), (to, to_rest)) = (from[..len].as_chunks::<8>(), to[..len].as_chunks_mut::<8>());
    to.iter_mut().zip(from).for_each(|(to, from)| *to = from.map(&each));
    to_rest.iter_mut().zip(from_rest).for_each(|(to, &from)| *to = each(from));
}

/// Widens elements to keys, and applies `each` to vectors of those.
#[inline(always)]
fn convert_vectors<B: Bits, K: Key>(elements: &[B], keys: &mut [K], each: impl Fn(K::Vector) -> K::Vector) {
    let (len, widened) = (elements.len().min(keys.len()), |bits: B| K::truncate(bits.into()));
    let ((groups, rest), (keys, last)) = (elements[..len].as_chunks::<8>(), keys[..len].as_chunks_mut::<8>());
    for (keys, group) in keys.iter_mut().zip(groups) {
        let wide: [K; 8] = unrolled(|lane| widened(group[lane]));
        written_out!(for part in ..8 / K::LANES => {
            each(K::load(&wide[part * K::LANES..])).store(&mut keys[part * K::LANES..]);
        });
    }
    last.iter_mut().zip(rest).for_each(|(key, &bits)| *key = each(widened(bits).splat()).lane(0));
}

/// All ones for a negative key, else zero.
#[inline(always)]
fn sign_mask<K: Key>(key: K) -> K {
    K::truncate(key.into() >> 63)
}

impl Coding {
    /// Keys that are equal where the elements compare equal: −0 and +0 share one.
    pub(crate) fn comparing(dtype: DType, descending: bool) -> Self {
        Self { dtype, descending, signed_zeros: false }
    }

    /// Rising keys that [`decode`](Self::decode) takes back. The key of −0 is −1, and that of +0 is 0.
    pub(crate) fn reversible(dtype: DType) -> Self {
        Self { dtype, descending: false, signed_zeros: true }
    }

    pub(crate) fn itemsize(self) -> usize {
        self.dtype.itemsize()
    }

    /// The key of NaN, if the dtype has one.
    pub(crate) fn nan<K: Key>(self) -> Option<K> {
        self.dtype.is_float().then(|| K::truncate(i64::MAX >> (64 - 8 * self.itemsize())))
    }

    /// Fills `keys` from the first `elements`.
    pub(crate) fn encode<K: Key>(self, elements: &[u8], keys: &mut [K], threads: usize) {
        parallel::for_each_chunk(keys, CHUNK, threads, |chunk, keys| {
            self.encode_run(&elements[chunk * CHUNK * self.itemsize()..], keys);
        });
    }

    /// Fills `elements` from the first `keys`.
    pub(crate) fn decode<K: Key>(self, keys: &[K], elements: &mut [u8], threads: usize) {
        parallel::for_each_chunk(elements, CHUNK * self.itemsize(), threads, |chunk, elements| {
            self.decode_run(&keys[chunk * CHUNK..], elements);
        });
    }

    #[inline(never)]
    pub(super) fn encode_run<K: Key>(self, elements: &[u8], keys: &mut [K]) {
        match (size_of::<K>(), self.itemsize()) {
            (8, _) => self.encode_bits::<i64, K>(cast_slice(elements), keys),
            (_, 4) => self.encode_bits::<i32, K>(cast_slice(elements), keys),
            (_, 2) => self.encode_bits::<i16, K>(cast_slice(elements), keys),
            _ if self.dtype == DType::Bool => {
                convert(elements, keys, |byte| K::truncate(((byte != 0) != self.descending).into()));
            }
            _ => self.encode_bits::<i8, K>(cast_slice(elements), keys),
        }
    }

    #[inline(never)]
    fn decode_run<K: Key>(self, keys: &[K], elements: &mut [u8]) {
        match (size_of::<K>(), self.itemsize()) {
            (8, _) => self.decode_bits::<i64, K>(keys, cast_slice_mut(elements)),
            (_, 4) => self.decode_bits::<i32, K>(keys, cast_slice_mut(elements)),
            (_, 2) => self.decode_bits::<i16, K>(keys, cast_slice_mut(elements)),
            _ => self.decode_bits::<i8, K>(keys, cast_slice_mut(elements)),
        }
    }

    /// The bits that differ between an integer, sign-extended, and its key.
    fn integer_flip<B: Bits, K: Key>(self) -> K {
        let top = if self.dtype.kind() == Kind::Unsigned { !B::MAX } else { 0 };
        K::truncate(if self.descending { !top } else { top })
    }

    fn encode_bits<B: Bits, K: Key>(self, elements: &[B], keys: &mut [K]) {
        let infinity = K::truncate(match self.dtype {
            DType::Float16 if size_of::<B>() == 2 => 0x7c00,
            DType::BFloat16 if size_of::<B>() == 2 => 0x7f80,
            DType::Float32 if size_of::<B>() == 4 => f32::INFINITY.to_bits().into(),
            DType::Float64 if size_of::<B>() == 8 => f64::INFINITY.to_bits() as i64,
            _ => {
                let flip = self.integer_flip::<B, K>();
                return convert(elements, keys, |bits| K::truncate(bits.into()) ^ flip);
            }
        });
        // If LLVM knew these, it would choose a shift and an unsigned comparison, which are slow on 64-bit lanes.
        let (zero, all) = (black_box(K::truncate(0)).splat(), black_box(K::truncate(B::MAX)).splat());
        let (infinity, flip) = (infinity.splat(), K::truncate(-i64::from(self.descending)).splat());
        let closing = K::truncate((!self.signed_zeros).into()).splat();
        convert_vectors(
            elements,
            keys,
            #[inline(always)]
            |bits| {
                let (magnitude, negative) = (bits & all, bits.less(zero) ^ flip);
                // One's complement keeps the zeros apart, and two's complement joins them.
                infinity.less(magnitude).choose(all, (magnitude ^ negative) + (negative & closing))
            },
        );
    }

    fn decode_bits<B: Bits, K: Key>(self, keys: &[K], elements: &mut [B]) {
        let flip = self.integer_flip::<B, K>();
        let magnitude = K::truncate(if self.dtype.is_float() { B::MAX } else { 0 });
        convert(keys, elements, |key| B::truncate((key ^ flip ^ (sign_mask(key) & magnitude)).into()));
    }
}
