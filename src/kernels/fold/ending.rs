//! What turns the totals of a fold into means, norms or deviations.

use bytemuck::cast;

use crate::dtype::{DType, Scalar};
use crate::kernels::elementwise::float;
use crate::kernels::kernel::Rows;
use crate::simd::{Vector, f32x4, f64x2, unrolled};

/// The steps of an ending, as bits, in the order in which they are taken.
pub(crate) type Steps = u8;
pub(crate) const DIVISION: Steps = 1;
pub(crate) const ROOT: Steps = 2;

/// Both steps wait for the divider, which a fold leaves idle. So they cost little in its loop, and much in their own.
#[derive(Clone, Copy)]
pub(crate) struct Ending {
    /// In each lane of a vector of `dtype`.
    divisor: [u64; 2],
    dtype: DType,
    steps: Steps,
}

impl Ending {
    pub(crate) const NONE: Self = Self { divisor: [0; 2], dtype: DType::Bool, steps: 0 };

    /// For totals of `dtype`, which is `float32` or `float64`.
    pub(crate) fn new(divisor: f64, takes_root: bool, dtype: DType) -> Self {
        let lanes = if dtype == DType::Float32 { cast([divisor as f32; 2]) } else { divisor.to_bits() };
        let steps = if divisor == 1.0 { 0 } else { DIVISION } | if takes_root { ROOT } else { 0 };
        Self { divisor: [lanes; 2], dtype, steps }
    }

    /// The same for totals of `size` bytes that have been multiplied by `weight`.
    #[inline(never)]
    pub(crate) fn over(&self, weight: f64, size: usize) -> Self {
        let dtype = if size == 4 { DType::Float32 } else { DType::Float64 };
        Self::new(self.divisor().map_or(1.0, Scalar::to_f64) * weight, self.takes_root(), dtype)
    }

    pub(crate) fn is_none(&self) -> bool {
        self.steps == 0
    }

    pub(crate) fn divisor(&self) -> Option<Scalar> {
        (self.steps & DIVISION != 0).then(|| Scalar::from_bits(self.divisor[0], self.dtype))
    }

    pub(crate) fn takes_root(&self) -> bool {
        self.steps & ROOT != 0
    }

    /// Whether it has some of the `known` steps, and no others.
    #[inline(always)]
    pub(crate) fn is_among(&self, known: Steps) -> bool {
        self.steps & known != 0 && self.steps & !known == 0
    }

    /// Takes those of its steps that are `known`, a constant which keeps the others out of a loop.
    #[inline(always)]
    pub(crate) fn of<V: Vector, const N: usize>(&self, mut totals: [V; N], known: Steps) -> [V; N] {
        if V::IS_FLOAT && self.steps & known & DIVISION != 0 {
            totals = unrolled(
                #[inline(always)]
                |n| match V::LANES {
                    4 => cast(cast::<V, f32x4>(totals[n]) / cast::<_, f32x4>(self.divisor)),
                    _ => cast(cast::<V, f64x2>(totals[n]) / cast::<_, f64x2>(self.divisor)),
                },
            );
        }
        if V::IS_FLOAT && self.steps & known & ROOT != 0 {
            totals = unrolled(
                #[inline(always)]
                |n| match V::LANES {
                    4 => cast(cast::<V, f32x4>(totals[n]).sqrt()),
                    _ => cast(cast::<V, f64x2>(totals[n]).sqrt()),
                },
            );
        }
        totals
    }

    /// Takes its steps on the one total that has these low `bits`.
    #[cfg(all(target_arch = "wasm32", feature = "bindings"))]
    #[inline(always)]
    pub(crate) fn of_one(&self, bits: u64) -> f64 {
        match self.dtype {
            DType::Float32 => self.of([f32x4::splat(f32::from_bits(bits as u32))], DIVISION | ROOT)[0].lane(0).into(),
            _ => self.of([f64x2::splat(f64::from_bits(bits))], DIVISION | ROOT)[0].lane(0),
        }
    }

    /// Takes its steps in passes of their own.
    ///
    /// # Safety
    /// There are `len` totals.
    #[inline(never)]
    pub(crate) unsafe fn apply(&self, totals: *mut u8, len: usize) {
        let operands @ [totals, _] = [Rows::new(totals, 0), Rows::repeated(self.divisor.as_ptr().cast(), 0)];
        // SAFETY: the caller's.
        unsafe {
            if self.steps & DIVISION != 0 {
                float::divide(self.dtype).run(&operands, totals, 1, len);
            }
            if self.takes_root() {
                float::sqrt(self.dtype).run(&operands[..1], totals, 1, len);
            }
        }
    }
}
