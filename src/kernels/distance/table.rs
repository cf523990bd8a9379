//! The table of distances between two sets of rows.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bytemuck::Zeroable;

use super::real::{Gap, Mismatch, Real, SquaredGap, WidestGap};
use super::{Metric, gram, pair, query};
use crate::buffer::try_filled;
use crate::error::Result;
use crate::kernels::gemm::{self, Batch, Dot, Elements, Finish, Kernels, Matrix, Product, Sums};
use crate::parallel;
use crate::simd::Vector;

/// Longer rows go pair by pair, as tiles would add up too many passes in the precision of the elements.
const MOST_TILED_DEPTH: usize = 1 << 18;

/// Sets `out[i, j]` to the distance from row `i` of `a` to row `j` of `b`. Their rows are contiguous.
///
/// # Safety
/// The elements of `out` must be writable, distinct, and in no other use.
pub(crate) unsafe fn cdist<T: Real>(
    metric: Metric,
    a: Matrix<'_, T>,
    b: Matrix<'_, T>,
    out: Matrix<'_, T>,
) -> Result<()> {
    let product = Product { a, b: b.transposed(), bias: None, c: out };
    if metric == Metric::Dot || out.rows == 0 || out.columns == 0 {
        // SAFETY: the caller's.
        return gemm::multiply(unsafe { Batch::new(product, &[]) }, Elements::Floats);
    }
    // Every metric is symmetric.
    let (a, b, out) = if gemm::folds_faster_transposed(&product) { (b, a, out.transposed()) } else { (a, b, out) };
    Table { metric, a, b, out }.fill()
}

/// The distances of one call. Whoever makes it may write `out`.
struct Table<'a, T> {
    metric: Metric,
    a: Matrix<'a, T>,
    b: Matrix<'a, T>,
    out: Matrix<'a, T>,
}

impl<T: Real> Table<'_, T> {
    fn fill(&self) -> Result<()> {
        let Self { metric, a, b, .. } = *self;
        if !(1..=MOST_TILED_DEPTH).contains(&a.columns) {
            self.pair_by_pair();
            return Ok(());
        }
        if matches!(metric, Metric::Euclidean | Metric::SqEuclidean | Metric::Cosine) && gram::pays(a, b) {
            let mut centring = gram::Centring::new(a.columns, metric == Metric::Cosine)?;
            if centring.suits(a, b) {
                return if metric == Metric::Cosine { self.by_angles() } else { self.by_gram(a, b) };
            }
            centring.move_origin_into(a, b);
            if centring.suits(a, b) {
                let (moved_a, moved_b) = (centring.apply(a)?, (!b.is(a)).then(|| centring.apply(b)).transpose()?);
                let moved = |values, like: Matrix<'_, T>| Matrix::of(values, [like.rows, like.columns], like.columns);
                return self.by_gram(moved(&moved_a, a), moved(moved_b.as_ref().unwrap_or(&moved_a), b));
            }
        }
        let (queries, rows, out) = if a.rows <= b.rows { (a, b, self.out) } else { (b, a, self.out.transposed()) };
        match metric {
            Metric::Euclidean | Metric::SqEuclidean => self.by_squared_gaps(),
            Metric::Cosine | Metric::CosineSimilarity if query::suits(metric, queries, rows)? => {
                for row in 0..queries.rows {
                    // SAFETY: a table may write its `out`.
                    unsafe { query::cosines(metric, queries.row(row), rows, out.block(row..row + 1, 0..rows.rows)) };
                }
                Ok(())
            }
            Metric::Cosine | Metric::CosineSimilarity => self.by_angles(),
            Metric::Jaccard => self.by_overlap(),
            Metric::Manhattan => self.fold(a, b, gaps(), &|_| {}),
            Metric::Chebyshev => self.fold(a, b, &const { Kernels::of::<WidestGap>() }, &|_| {}),
            Metric::Hamming => self.by_mismatches(),
            Metric::Dot => unreachable!("it is a matrix product"),
        }
    }

    fn pair_by_pair(&self) {
        let Self { metric, a, b, out } = *self;
        let threads = parallel::threads_for((a.rows * b.rows) as u64 * a.columns as u64 * 8);
        parallel::for_each(a.rows * b.rows, threads, |task| {
            let (i, j) = (task / b.rows, task % b.rows);
            let distance = [pair::distance(metric, a.row(i), b.row(j))];
            // SAFETY: each task has its own element of `out`.
            unsafe { out.block(i..i + 1, j..j + 1).assign(Matrix::of(&distance, [1, 1], 1)) };
        });
    }

    fn by_mismatches(&self) -> Result<()> {
        let depth = T::constant(self.a.columns as f64);
        self.fold(self.a, self.b, &const { Kernels::of::<Mismatch>() }, &|sums| {
            let counts = sums.values[..sums.rows.len() * sums.stride].chunks_exact_mut(T::LANES);
            counts.for_each(|counts| (T::Vector::load(counts) / depth).store(counts));
        })
    }

    /// A sum of zero comes from equal rows, or from gaps whose squares underflow. Once computing such pairs again
    /// costs more than looking through the rows, each block rules the second out. The distances are the same.
    fn by_squared_gaps(&self) -> Result<()> {
        let ([low, high], takes_root) = (T::SAFE_SQUARES.map(T::constant), self.metric == Metric::Euclidean);
        let (looking_pays, depth) = (AtomicBool::new(false), self.a.columns);
        self.fold(self.a, self.b, &const { Kernels::of::<SquaredGap>() }, &|sums| {
            // In `f64` the squares would underflow the second time too.
            let trusts_zero = size_of::<T>() == size_of::<f64>()
                || looking_pays.load(Relaxed)
                    && !has_tiny_values(self.a, sums.rows.clone())
                    && !has_tiny_values(self.b, sums.columns.clone());
            let exact = T::constant(if trusts_zero { 0.0 } else { f64::NAN });
            let rows_met = sums.rows.len() + sums.columns.len();
            let repeated = self.settle(sums, None, move |squares, _, _| {
                let trusted = low.less(squares) & squares.less(high) | squares.equal(exact);
                (if takes_root { T::root(squares) } else { squares }, trusted)
            });
            if repeated as u64 * (depth as u64 + 64) > 2 * rows_met as u64 * depth as u64 {
                looking_pays.store(true, Relaxed);
            }
        })
    }

    /// `a` and `b` are the rows, or moved copies. For the cosine distance they were scaled to unit length first.
    fn by_gram(&self, a: Matrix<'_, T>, b: Matrix<'_, T>) -> Result<()> {
        let norm = &|row: &[T]| match pair::squared_norm(row) {
            squares if squares < T::SAFE_SQUARES[1] => squares,
            _ => f64::NAN,
        };
        let (a_norms, b_norms, metric) = (terms(a, norm)?, terms(b, norm)?, self.metric);
        let [share, low, half, two] = [gram::least_share(a.columns), T::SAFE_SQUARES[0], 0.5, 2.0].map(T::constant);
        self.fold(a, b, &const { Kernels::of::<Dot>() }, &|sums| {
            self.settle(sums, Some([&a_norms, &b_norms]), move |dot, a_norm, b_norm| {
                let squares = (a_norm + b_norm) - (dot + dot);
                let distance = match metric {
                    Metric::Euclidean => T::root(squares),
                    Metric::Cosine => (squares * half).minimum(two),
                    _ => squares,
                };
                (distance, ((a_norm + b_norm) * share + low).less(squares))
            });
        })
    }

    fn by_angles(&self) -> Result<()> {
        let Self { metric, a, b, .. } = *self;
        let scale: &Term<T> = &|row| match pair::squared_norm(row) {
            squares if pair::is_safe::<T>(squares) => 1.0 / squares.sqrt(),
            _ => pair::inverse_norm(row).map_or(0.0, |_| f64::NAN),
        };
        let (a_scales, b_scales) = (terms(a, scale)?, terms(b, scale)?);
        let finish = query::from_similarities::<T>(metric, gram::least_share(a.columns));
        self.fold(a, b, &const { Kernels::of::<Dot>() }, &|sums| {
            self.settle(sums, Some([&a_scales, &b_scales]), move |dot, a_scale, b_scale| {
                finish(dot * (a_scale * b_scale))
            });
        })
    }

    /// 1 − Σmin / Σmax is Σ|a − b| / Σmax, and 2 Σmax is Σa + Σb + Σ|a − b|. Negative values may cancel in that,
    /// but no part of it is much greater than the whole and the gap together.
    fn by_overlap(&self) -> Result<()> {
        let total: &Term<T> = &|row| pair::wide_sum(row, row, |value, _| value);
        let (a_totals, b_totals) = (terms(self.a, total)?, terms(self.b, total)?);
        let [zero, share, infinity] = [0.0, 2.0 * gram::least_share(self.a.columns), f64::INFINITY].map(T::constant);
        self.fold(self.a, self.b, gaps(), &|sums| {
            self.settle(sums, Some([&a_totals, &b_totals]), move |gap, a_total, b_total| {
                let twice_union = a_total + b_total + gap;
                let (half, size, are_equal) = (gap / twice_union, twice_union.absolute(), gap.equal(zero));
                ((half + half) & !are_equal, (gap * share).less(size) & size.less(infinity) | are_equal)
            });
        })
    }

    #[inline(never)]
    fn fold(&self, a: Matrix<'_, T>, b: Matrix<'_, T>, kernels: &Kernels<T>, finish: Finish<'_, T>) -> Result<()> {
        // SAFETY: a table may write its `out`.
        let batch = unsafe { Batch::new(Product { a, b: b.transposed(), bias: None, c: self.out }, &[]) };
        gemm::fold(&batch, kernels, finish)
    }

    /// Turns sums into distances. `convert` gets them with the terms of their two rows, which are 1 where there
    /// are none, and also gives a mask of the distances that can be trusted. The others are computed again,
    /// and counted.
    #[inline(always)]
    fn settle(
        &self,
        sums: Sums<'_, T>,
        terms: Option<[&[T]; 2]>,
        convert: impl Fn(T::Vector, T::Vector, T::Vector) -> (T::Vector, T::Vector),
    ) -> usize {
        let Sums { rows, columns, stride, values } = sums;
        let (width, one) = (columns.len().next_multiple_of(T::LANES), T::constant(1.0));
        let terms = terms.map(|[a, b]| (&a[rows.clone()], b[columns.start..][..width].as_ptr()));
        assert!(width <= stride && rows.len() * stride <= values.len());
        let (mut line, mut all_trusted) = (values.as_mut_ptr(), !T::Vector::zeroed());
        for row in 0..rows.len() {
            let (a_term, mut column) = (terms.map_or(one, |(terms, _)| terms[row].splat()), 0);
            while column < width {
                // SAFETY: the row and the terms of `b` are `width` long, which is whole vectors.
                unsafe {
                    let b_term = terms.map_or(one, |(_, terms)| T::Vector::read(terms.add(column).cast()));
                    let (distances, trusted) = convert(T::Vector::read(line.add(column).cast()), a_term, b_term);
                    (distances | !trusted).write(line.add(column).cast());
                    all_trusted = all_trusted & trusted;
                }
                column += T::LANES;
            }
            line = line.wrapping_add(stride);
        }
        if (!all_trusted).first_set().is_some() { self.recompute(Sums { rows, columns, stride, values }) } else { 0 }
    }

    /// Replaces each NaN of a block with the distance between its two rows, and counts them.
    #[inline(never)]
    fn recompute(&self, Sums { rows, columns, stride, values }: Sums<'_, T>) -> usize {
        let mut count = 0;
        for (row, line) in rows.zip(values.chunks_mut(stride)) {
            let (mut first, mut vectors) = (columns.start, line.chunks_exact_mut(T::LANES));
            while first < columns.end
                && let Some(distances) = vectors.next()
            {
                if T::Vector::load(distances).nan_mask().first_set().is_some_and(|lane| first + lane < columns.end) {
                    for (column, distance) in (first..columns.end).zip(distances) {
                        if f64::is_nan((*distance).into()) {
                            *distance = pair::distance(self.metric, self.a.row(row), self.b.row(column));
                            count += 1;
                        }
                    }
                }
                first += T::LANES;
            }
        }
        count
    }
}

/// Whether a value is so near zero, without being it, that its gap to a neighbour might have no square.
#[inline(never)]
fn has_tiny_values<T: Real>(of: Matrix<'_, T>, mut rows: Range<usize>) -> bool {
    let least = T::SAFE_SQUARES[0].sqrt();
    rows.any(|row| of.row(row).iter().map(|&value| f64::abs(value.into())).any(|size| size < least && size > 0.0))
}

fn gaps<'a, T: Real>() -> &'a Kernels<T> {
    &const { Kernels::of::<Gap>() }
}

/// What a row adds to each of its distances. NaN sends them all to be computed again.
type Term<T> = dyn Fn(&[T]) -> f64 + Sync;

#[inline(never)]
fn terms<T: Real>(rows: Matrix<'_, T>, term: &Term<T>) -> Result<Vec<T>> {
    let mut terms = try_filled(rows.rows.next_multiple_of(T::LANES), T::zeroed())?;
    let per_task = (8192 / rows.columns).max(1);
    let threads = parallel::threads_for(rows.rows as u64 * (rows.columns as u64 + 64) * size_of::<T>() as u64);
    parallel::for_each_chunk(&mut terms[..rows.rows], per_task, threads, |task, terms| {
        for (row, value) in (task * per_task..).zip(terms) {
            *value = T::nearest(term(rows.row(row)));
        }
    });
    Ok(terms)
}
