//! Runs several quick steps on floats, each on the value of the last, while that stays in registers.
//!
//! As kernels they would each store their values, and a store costs more than their arithmetic. Here a few vectors go
//! through a list of instructions, for the price of a jump to each.

use std::hint::black_box;
use std::mem::MaybeUninit;

use super::{Kernel, MAX_ARITY, Rows};
use crate::simd::float::Real;
use crate::simd::{Vector, f32x4, f64x2, unrolled, written_out};

/// The vectors that go through the instructions together.
const ABREAST: usize = 8;
/// The rows of a chain have a multiple of this many elements.
pub(crate) const CHAIN_GRAIN: usize = 4 * ABREAST;
/// The most kernels in a chain.
pub(crate) const MOST_LINKS: usize = 12;

/// Defines the operations, each a function of the value `x`.
///
/// One with an operand `y` has a second form, for an operand that is repeated. Some pairs of those forms are one
/// operation too, which also does the next instruction, whose operand is `z`. The rest take `y` as a constant.
macro_rules! operations {
    (
        $x:ident, $y:ident, $z:ident;
        with_operand { $($binary:ident, $repeated:ident = $of_two:expr;)+ }
        pairs { $($pair:ident($early:ident, $late:ident) = $of_three:expr;)+ }
        alone { $($unary:ident$(($constant:expr))? = $of_one:expr;)+ }
    ) => {
        #[derive(Clone, Copy)]
        pub(crate) enum Operation {
            $($binary, $repeated,)+
            $($pair,)+
            $($unary,)+
        }

        impl Operation {
            #[inline(always)]
            fn on_repeated(self) -> Self {
                match self {
                    $(Self::$binary => Self::$repeated,)+
                    other => other,
                }
            }

            #[inline(always)]
            fn before(self, next: Self) -> Self {
                match (self, next) {
                    $((Self::$early, Self::$late) => Self::$pair,)+
                    _ => self,
                }
            }
        }

        /// Does the instruction `at`, and gives the last one that it has done.
        ///
        /// # Safety
        /// An operand has the one element that is repeated, or else [`ABREAST`] vectors after `offset` bytes.
        #[inline(always)]
        #[allow(unsafe_op_in_unsafe_fn)]
        unsafe fn apply<V: Real>(at: *mut Instruction, values: &mut [V; ABREAST], offset: usize) -> *mut Instruction {
            let repeated = |at: *mut Instruction| V::splat(*(*at).operand.start.cast());
            match (*at).operation {
                $(Operation::$binary => {
                    let start = (*at).operand.start.add(offset);
                    replace_each!($x in values, n => { let $y = V::read(start.add(16 * n)); $of_two });
                }
                Operation::$repeated => {
                    let $y = repeated(at);
                    replace_each!($x in values, n => $of_two);
                })+
                $(Operation::$pair => {
                    let ($y, $z) = (repeated(at), repeated(at.add(1)));
                    replace_each!($x in values, n => $of_three);
                    return at.add(1);
                })+
                $(Operation::$unary => {
                    // With a constant that it can see, LLVM picks longer ways.
                    $(let $y = black_box($constant);)?
                    replace_each!($x in values, n => $of_one);
                })+
            }
            at
        }
    };
}

macro_rules! replace_each {
    ($x:ident in $values:ident, $n:ident => $value:expr) => {
        written_out!(for $n in ..ABREAST => {
            let $x = $values[$n];
            $values[$n] = $value;
        })
    };
}

// If one of these cannot leave its result in the register of `x`, Node 20 moves all the values twice after every one.
operations! { x, y, z;
    with_operand {
        Add, AddRepeated = x + y;
        Subtract, SubtractRepeated = x - y;
        SubtractFrom, SubtractFromRepeated = y - x;
        Multiply, MultiplyRepeated = x * y;
        Divide, DivideRepeated = x / y;
        Maximum, MaximumRepeated = x.maximum(y);
        Minimum, MinimumRepeated = x.minimum(y);
    }
    pairs {
        ScaleAndShift(MultiplyRepeated, AddRepeated) = x * y + z;
        CentreAndScale(SubtractRepeated, MultiplyRepeated) = (x - y) * z;
    }
    alone {
        Square = x * x;
        Absolute(!V::of(-0.0)) = x & y;
        // The sum drops the sign of a zero.
        Rectify(V::zeroed()) = x.greater_of(y) + y;
    }
}

/// What a kernel does to its first operand: an operation with the second, and perhaps one with the third.
pub(crate) type Formula = [Option<Operation>; 2];

#[derive(Clone, Copy)]
struct Instruction {
    operation: Operation,
    operand: Rows,
}

/// Kernels that wait to run as one.
pub(crate) struct Chain {
    first: Rows,
    len: usize,
    instructions: [MaybeUninit<Instruction>; 2 * MOST_LINKS],
}

impl Kernel {
    /// Says how a chain computes this kernel, if that is on `V`, and those are floats.
    #[inline(always)]
    pub(crate) fn with_formula<V: Vector>(self, operations: &[Operation]) -> Self {
        Self { formula: [0, 1].map(|n| operations.get(n).copied().filter(|_| V::IS_FLOAT)), ..self }
    }

    /// How a chain computes it from the value of this `operand`, if one can.
    #[inline(always)]
    pub(crate) fn formula_from(&self, operand: usize) -> Option<Formula> {
        let [first, second] = self.formula;
        match (first?, operand) {
            (_, 0) | (Operation::Add | Operation::Multiply, 1) => Some(self.formula),
            (Operation::Subtract, 1) => Some([Some(Operation::SubtractFrom), second]),
            _ => None,
        }
    }
}

impl Chain {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self { first: Rows::NONE, len: 0, instructions: [MaybeUninit::uninit(); _] }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Adds a `kernel` that has a formula `from` that one of its `inputs`, which is the value so far and not repeated.
    #[inline(always)]
    pub(crate) fn push(&mut self, kernel: &Kernel, inputs: &mut [Rows; MAX_ARITY], from: usize) {
        let formula = kernel.formula_from(from).unwrap();
        inputs.swap(0, from);
        if self.len == 0 {
            self.first = inputs[0];
        }
        for (operation, &operand) in formula.iter().zip(&inputs[1..]) {
            let &Some(operation) = operation else { break };
            let operation = if operand.repeated { operation.on_repeated() } else { operation };
            if let [.., last] = &mut self.instructions[..self.len] {
                // SAFETY: it was written here.
                let last = unsafe { last.assume_init_mut() };
                last.operation = last.operation.before(operation);
            }
            self.instructions[self.len].write(Instruction { operation, operand });
            self.len += 1;
        }
    }

    /// Computes `len` floats of `size` bytes, in rows of `cols` but for the last, and empties the chain.
    ///
    /// # Safety
    /// As for [`Kernel::run`]. Neither count is 0, both are multiples of [`CHAIN_GRAIN`], and there is a kernel.
    pub(crate) unsafe fn finish(&mut self, output: Rows, size: usize, cols: usize, len: usize) {
        let sweep = if size == 4 { sweep::<f32x4> } else { sweep::<f64x2> };
        // SAFETY: `push` wrote these, and the rest is the caller's.
        unsafe {
            let instructions = self.instructions[..std::mem::take(&mut self.len)].assume_init_mut();
            sweep(instructions, [self.first, output], cols * size, len * size);
        }
    }
}

#[inline(never)]
unsafe fn sweep<V: Real>(
    instructions: &mut [Instruction],
    [mut input, mut output]: [Rows; 2],
    row_bytes: usize,
    mut left: usize,
) {
    let all = instructions.as_mut_ptr_range();
    // SAFETY: that of `Chain::finish`.
    unsafe {
        loop {
            let (end, mut offset) = (row_bytes.min(left), 0);
            loop {
                let (source, target) = (input.start.add(offset), output.start.add(offset));
                let (mut values, mut next) = (unrolled(|n| V::read(source.add(16 * n))), all.start);
                loop {
                    next = apply(next, &mut values, offset).add(1);
                    if next == all.end {
                        break;
                    }
                }
                written_out!(for n in ..ABREAST => { values[n].write(target.add(16 * n)) });
                offset += 16 * ABREAST;
                if offset == end {
                    break;
                }
            }
            left -= end;
            if left == 0 {
                return;
            }
            (input.start, output.start) = (input.row(1), output.row(1));
            for Instruction { operand, .. } in &mut *std::ptr::slice_from_raw_parts_mut(all.start, instructions.len()) {
                operand.start = operand.row(1);
            }
        }
    }
}
