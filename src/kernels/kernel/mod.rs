//! The form of every element-wise kernel: a typed loop over whole chunks, behind one untyped driver.
//!
//! The driver deals with rows, repeated values and the last few elements, so a kernel is a single loop.

mod chain;
mod crossed;
mod further;
mod paired;
mod relay;
mod shift;
mod short_rows;
mod shuffled;

use std::array::from_fn;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::{NonNull, fn_addr_eq};

use bytemuck::Pod;
use chain::Formula;
pub(crate) use chain::{CHAIN_GRAIN, Chain, MOST_LINKS, Operation};
pub(crate) use crossed::Squares;
use further::Loops;
pub(crate) use relay::Relay;
pub(crate) use short_rows::SHORT_ROWS;
pub(crate) use shuffled::{Groups, PERIOD};

use super::math::{Stage, in_stages};
use super::strided::copy_bytes;
use crate::simd::{Vector, narrow_masks, u8x16, u64x2, unrolled, widen_masks};

/// The elements that a kernel handles in one round.
pub(crate) const CHUNK: usize = 16;
/// The most operands of a kernel.
pub(crate) const MAX_ARITY: usize = 3;

/// Rows of adjacent elements, or of one element each that stands for its whole row.
#[derive(Clone, Copy)]
pub(crate) struct Rows {
    pub(crate) start: *mut u8,
    pub(crate) stride: isize,
    pub(crate) repeated: bool,
}

impl Rows {
    pub(crate) const NONE: Rows = Rows::new(std::ptr::null_mut(), 0);

    pub(crate) const fn new(start: *mut u8, stride: isize) -> Self {
        Self { start, stride, repeated: false }
    }

    pub(crate) const fn repeated(start: *const u8, stride: isize) -> Self {
        Self { start: start.cast_mut(), stride, repeated: true }
    }

    pub(crate) fn row(&self, index: usize) -> *mut u8 {
        self.start.wrapping_offset(self.stride.wrapping_mul(index as isize))
    }

    /// The part from `row` and `col` on, where an element has `size` bytes.
    #[inline(always)]
    pub(crate) fn from(self, row: usize, col: usize, size: usize) -> Self {
        Self { start: self.row(row).wrapping_add(if self.repeated { 0 } else { col * size }), ..self }
    }

    /// Whether each row of `row_bytes` goes on where the last one ends.
    fn is_one_run(&self, row_bytes: usize) -> bool {
        self.stride == if self.repeated { 0 } else { row_bytes as isize }
    }
}

/// Where a loop reads an operand, and how far it moves after each chunk: not at all over a repeated value.
#[derive(Clone, Copy)]
struct Cursor {
    at: *const u8,
    step: usize,
}

impl Cursor {
    const NONE: Self = Self { at: std::ptr::null(), step: 0 };

    /// At the start of a row of `input`, whose elements have `size` bytes. A repeated one is spread over `spare`.
    ///
    /// # Safety
    /// A row that is repeated has its element.
    #[inline(always)]
    unsafe fn new(input: &Rows, row: usize, size: usize, spare: &mut Spare) -> Self {
        if input.repeated {
            // SAFETY: the caller's.
            Self { at: spare.write([unsafe { splat(input.row(row), size) }; 8]).as_ptr().cast(), step: 0 }
        } else {
            Self { at: input.row(row), step: CHUNK * size }
        }
    }

    /// The mask that turns a place in the row into an offset from `at`.
    #[inline(always)]
    fn moves(self) -> usize {
        // If the compiler knew that this is all ones or none, it would select where a mask will do.
        black_box(if self.step == 0 { 0 } else { usize::MAX })
    }
}

type Cursors = [Cursor; MAX_ARITY];
/// A loop over whole chunks. Only [`Kernel::run`] and a [`Relay`] call one, and vouch for the addresses.
type Body = fn(&Cursors, *mut u8, usize);
/// Room for a chunk of the widest type.
type Spare = MaybeUninit<[u8x16; 8]>;

/// One element-wise function on one type.
#[derive(Clone, Copy)]
pub(crate) struct Kernel {
    body: Body,
    loops: Option<&'static Loops>,
    /// The bytes in an element of each operand, and 0 past the last.
    input_sizes: [u8; MAX_ARITY],
    output_size: u8,
    cost: u16,
    formula: Formula,
}

impl Kernel {
    /// A kernel that runs `body`, which gives `Out`.
    #[inline(always)]
    fn from_body<Out, const N: usize, F>(input_sizes: [usize; N], body: F) -> Self
    where
        F: Fn(&Cursors, *mut u8, usize) + Sync + 'static,
    {
        // A `dyn` for each of the hundreds of kernels would add as many tables to the download.
        const { assert!(size_of::<F>() == 0 && N <= MAX_ARITY) };
        std::mem::forget(body);
        Self {
            // SAFETY: the function that was forgotten takes no memory, so it lies at any aligned address.
            body: |cursors, output, chunks| unsafe { NonNull::<F>::dangling().as_ref()(cursors, output, chunks) },
            loops: None,
            input_sizes: from_fn(|operand| input_sizes.get(operand).map_or(0, |&size| size as u8)),
            output_size: size_of::<Out>() as u8,
            cost: (input_sizes.iter().sum::<usize>() + size_of::<Out>()) as u16,
            formula: [None; 2],
        }
    }

    /// A kernel that has `round` turn one chunk of each operand into a chunk of `Out`.
    #[inline(always)]
    fn new<Out, const N: usize, F>(input_sizes: [usize; N], round: F) -> Self
    where
        F: Fn([*const u8; N], *mut u8) + Sync + 'static,
    {
        Self::from_body::<Out, N, _>(
            input_sizes,
            #[inline(always)]
            move |cursors, output, chunks| sweep::<Out, N>(cursors, output, chunks, &round),
        )
    }

    /// From a function of vectors.
    #[inline(always)]
    pub(crate) fn vectors<V: Vector, const N: usize>(function: impl Fn([V; N]) -> V + Sync + 'static) -> Self {
        Self::from_body::<V::Lane, N, _>(
            [size_of::<V::Lane>(); N],
            #[inline(always)]
            move |cursors, output, chunks| sweep_vectors(cursors, output, chunks, &function, 0..0),
        )
    }

    /// From a function of vectors so quick that loads bound it. It has loops that keep repeated values in registers.
    #[inline(always)]
    pub(crate) fn quick_vectors<V: Vector, const N: usize>(function: impl Fn([V; N]) -> V + Sync + 'static) -> Self {
        Self::from_body::<V::Lane, N, _>(
            [size_of::<V::Lane>(); N],
            #[inline(always)]
            move |cursors, output, chunks| {
                if cursors[1].step | cursors[N - 1].step == 0 {
                    sweep_vectors(cursors, output, chunks, &function, 1..N);
                } else if N == 2 && cursors[0].step == 0 {
                    sweep_vectors(cursors, output, chunks, &function, 0..1);
                } else {
                    sweep_vectors(cursors, output, chunks, &function, 0..0);
                }
            },
        )
    }

    /// From one of the commonest functions of two vectors: quick, and with further loops.
    #[inline(always)]
    pub(crate) fn arithmetic<V: Vector, const N: usize>(
        function: impl Fn([V; N]) -> V + Copy + Sync + 'static,
    ) -> Self {
        const { assert!(N == 2) };
        Self::quick_vectors(function).with_further_loops(
            #[inline(always)]
            move |pair: [V; 2]| function(unrolled(|n| pair[n])),
        )
    }

    /// From a function of vectors so long that it is cut into stages.
    #[inline(always)]
    pub(crate) fn staged<V: Vector, const N: usize>(
        function: impl Fn([V; N], &mut Stage) -> V + Sync + 'static,
    ) -> Self {
        Self::from_body::<V::Lane, N, _>(
            [size_of::<V::Lane>(); N],
            #[inline(always)]
            move |cursors, output, chunks| {
                let starts: [*const u8; N] = from_fn(|n| cursors[n].at);
                let moves: [usize; N] = from_fn(|n| cursors[n].moves());
                // SAFETY: the chunks have a vector at each place, and a repeated value fills one.
                in_stages(
                    chunks * CHUNK * size_of::<V::Lane>(),
                    #[inline(always)]
                    |at, stage| function(unrolled(|n| unsafe { V::read(starts[n].add(at & moves[n])) }), stage),
                    |at, value| unsafe { value.write(output.add(at)) },
                );
            },
        )
    }

    /// From a function of vectors that gives a mask. The output is `bool`.
    #[inline(always)]
    pub(crate) fn masks<V: Vector, const N: usize>(function: impl Fn([V; N]) -> V + Sync + 'static) -> Self {
        Self::new::<u8, N, _>([size_of::<V::Lane>(); N], move |inputs, output| {
            // SAFETY: each address is that of a chunk, and `narrow_masks` asks for the vectors of one.
            unsafe {
                let mask = narrow_masks(|part| function(from_fn(|n| V::read(inputs[n].add(16 * part)))));
                (mask & u8x16::splat(1)).write(output);
            }
        })
    }

    /// From a function of whole chunks, for operations that change the width.
    #[inline(always)]
    pub(crate) fn chunks<In: Pod, Out: Pod>(function: impl Fn([In; CHUNK]) -> [Out; CHUNK] + Sync + 'static) -> Self {
        Self::new::<Out, 1, _>([size_of::<In>()], move |[input], output| {
            // SAFETY: each address is that of a chunk.
            unsafe { output.cast::<[Out; CHUNK]>().write_unaligned(function(input.cast::<[In; CHUNK]>().read())) }
        })
    }

    /// From a function of two vectors, and one of single elements for the chunks in which `misfits` sets a bit.
    #[inline(always)]
    pub(crate) fn vectors_or_lanes<V: Vector + PartialEq>(
        misfits: impl Fn(V) -> V + Sync + 'static,
        of_vectors: impl Fn(V, V) -> V + Sync + 'static,
        of_lanes: impl Fn(V::Lane, V::Lane) -> V::Lane + Sync + 'static,
    ) -> Self {
        // SAFETY: each address is that of a chunk, which has this many vectors.
        Self::new::<V::Lane, 2, _>([size_of::<V::Lane>(); 2], move |[a, b], output| unsafe {
            let (places, mut found) = ((0..CHUNK / V::LANES).map(|part| 16 * part), V::zeroed());
            for at in places.clone() {
                found = found | misfits(V::read(a.add(at))) | misfits(V::read(b.add(at)));
            }
            if found == V::zeroed() {
                for at in places {
                    of_vectors(V::read(a.add(at)), V::read(b.add(at))).write(output.add(at));
                }
                return;
            }
            // Hiding the count keeps the loop rolled, and the download small.
            for at in (0..black_box(CHUNK)).map(|lane| lane * size_of::<V::Lane>()) {
                *output.add(at).cast() = of_lanes(*a.add(at).cast(), *b.add(at).cast());
            }
        })
    }

    /// Takes the second operand where the first, a `bool`, is true, and the third elsewhere.
    pub(crate) fn select<V: Vector>() -> Self {
        let size = size_of::<V::Lane>();
        Self::new::<V::Lane, 3, _>([1, size, size], |[condition, chosen, other], output| {
            // SAFETY: each address is that of a chunk, which has this many vectors.
            unsafe {
                let is_false = u8x16::read(condition).equal(u8x16::ZERO);
                for part in 0..CHUNK / V::LANES {
                    let [chosen, other] = [chosen, other].map(|input| V::read(input.add(16 * part)));
                    widen_masks::<V>(is_false, part).choose(other, chosen).write(output.add(16 * part));
                }
            }
        })
    }

    /// Sets the work of an element, in the units of [`crate::parallel::threads_for`].
    pub(crate) fn costing(self, cost: u16) -> Self {
        Self { cost, ..self }
    }

    pub(crate) fn cost(&self) -> usize {
        self.cost.into()
    }

    /// Whether the two surely compute the same function.
    pub(crate) fn is(&self, other: &Self) -> bool {
        fn_addr_eq(self.body, other.body)
    }

    /// The bytes in an element of each operand, and of the output.
    pub(crate) fn sizes(&self) -> ([u8; MAX_ARITY], u8) {
        (self.input_sizes, self.output_size)
    }

    /// Whether these are the bytes in an element of each operand and of the output.
    pub(crate) fn takes(&self, input_sizes: [usize; MAX_ARITY], output_size: usize) -> bool {
        self.input_sizes == input_sizes.map(|size| size as u8) && usize::from(self.output_size) == output_size
    }

    /// Computes `rows` rows of `cols` elements.
    ///
    /// # Safety
    /// There is one input for each operand. The inputs are readable and the output is writable, as aligned
    /// elements of the kernel's types. An input that overlaps the output is the output.
    pub(crate) unsafe fn run(&self, inputs: &[Rows], output: Rows, mut rows: usize, mut cols: usize) {
        let sizes = self.input_sizes.map(usize::from);
        let is_one_run = |(input, size): (&Rows, usize)| input.is_one_run(cols * size);
        if rows > 1 && inputs.iter().zip(sizes).chain([(&output, self.output_size.into())]).all(is_one_run) {
            (rows, cols) = (1, rows * cols);
        }
        let mut first = 0;
        if let (Some(loops), &[a, b]) = (self.loops, inputs)
            && rows > 1
        {
            if short_rows::suit([a, b], cols) {
                return (loops.rows)(&[a, b], output, rows, cols);
            }
            first = paired::run(loops.pair, [a, b, output], rows, cols * sizes[0]);
        }
        // The last chunk may then compute some elements a second time.
        let can_step_back = cols > CHUNK && inputs.iter().all(|input| input.start != output.start);
        let mut spares = [Spare::uninit(); MAX_ARITY];
        let mut cursors = [Cursor::NONE; MAX_ARITY];
        for row in first..rows {
            for (((input, cursor), spare), size) in inputs.iter().zip(&mut cursors).zip(&mut spares).zip(sizes) {
                if row == first || input.stride != 0 {
                    // SAFETY: the caller's.
                    *cursor = unsafe { Cursor::new(input, row, size, spare) };
                }
            }
            (self.body)(&cursors, output.row(row), cols / CHUNK);
            if cols.is_multiple_of(CHUNK) {
                continue;
            }
            if can_step_back {
                let last = cursors
                    .map(|Cursor { at, step }| Cursor { at: at.wrapping_add((cols - CHUNK) * (step / CHUNK)), step });
                (self.body)(&last, output.row(row).wrapping_add((cols - CHUNK) * usize::from(self.output_size)), 1);
            } else {
                // SAFETY: the cursors and the output have `cols` elements.
                unsafe { self.run_tail(cursors, output.row(row), cols) };
            }
        }
    }

    /// Computes the elements past the last whole chunk, on padded copies.
    unsafe fn run_tail(&self, mut cursors: Cursors, output: *mut u8, cols: usize) {
        let (chunks, left) = (cols / CHUNK, cols % CHUNK);
        let mut padded = [Spare::uninit(); MAX_ARITY];
        for (cursor, spare) in cursors.iter_mut().zip(&mut padded).filter(|(cursor, _)| cursor.step > 0) {
            // Zeros are as good as any padding, since no kernel traps.
            let copy = spare.write([u8x16::ZERO; 8]).as_mut_ptr().cast();
            // SAFETY: `left` elements follow the whole chunks, and they fit a spare.
            unsafe { copy_bytes(copy, cursor.at.add(chunks * cursor.step), left * cursor.step / CHUNK) };
            cursor.at = copy;
        }
        let (mut result, size) = (Spare::uninit(), usize::from(self.output_size));
        (self.body)(&cursors, result.as_mut_ptr().cast(), 1);
        // SAFETY: as above.
        unsafe { copy_bytes(output.add(chunks * CHUNK * size), result.as_ptr().cast(), left * size) };
    }
}

/// Has `round` turn each of so many `chunks` of the operands into a chunk of `Out`.
#[inline(always)]
fn sweep<Out, const N: usize>(
    cursors: &Cursors,
    mut output: *mut u8,
    chunks: usize,
    round: impl Fn([*const u8; N], *mut u8),
) {
    let mut inputs: [*const u8; N] = from_fn(|operand| cursors[operand].at);
    let steps: [usize; N] = from_fn(|operand| cursors[operand].step);
    for _ in 0..chunks {
        round(inputs, output);
        inputs = from_fn(|operand| inputs[operand].wrapping_add(steps[operand]));
        output = output.wrapping_add(CHUNK * size_of::<Out>());
    }
}

/// The same for a function of vectors. The operands that are `held` are repeated values, and are read only once.
#[inline(always)]
fn sweep_vectors<V: Vector, const N: usize>(
    cursors: &Cursors,
    output: *mut u8,
    chunks: usize,
    function: &impl Fn([V; N]) -> V,
    Range { start, end }: Range<usize>,
) {
    // SAFETY: each address is that of a chunk, which has this many vectors.
    unsafe {
        let held: [V; N] = unrolled(|n| if start <= n && n < end { V::read(cursors[n].at) } else { V::zeroed() });
        sweep::<V::Lane, N>(
            cursors,
            output,
            chunks,
            #[inline(always)]
            |inputs, output| {
                for part in 0..CHUNK / V::LANES {
                    let operand =
                        |n: usize| if start <= n && n < end { held[n] } else { V::read(inputs[n].add(16 * part)) };
                    function(unrolled(operand)).write(output.add(16 * part));
                }
            },
        );
    }
}

/// A vector full of the element of `size` bytes at `address`.
///
/// # Safety
/// The element is readable and aligned.
#[inline(always)]
pub(crate) unsafe fn splat(address: *const u8, size: usize) -> u8x16 {
    // SAFETY: the caller's.
    bytemuck::cast(u64x2::splat(unsafe {
        match size {
            1 => u64::from(*address) * 0x0101_0101_0101_0101,
            2 => u64::from(*address.cast::<u16>()) * 0x0001_0001_0001_0001,
            4 => u64::from(*address.cast::<u32>()) * 0x0000_0001_0000_0001,
            _ => *address.cast::<u64>(),
        }
    }))
}
