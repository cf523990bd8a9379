//! NumPy's broadcasting.

use super::{Dims, Layout};
use crate::error::{Result, ensure};

/// The shape that both `a` and `b` stretch to.
pub(crate) fn broadcast_shapes(a: &[usize], b: &[usize]) -> Result<Dims<usize>> {
    let mut shape = Dims::from_slice(if a.len() >= b.len() { a } else { b });
    for (back, ((&x, &y), extent)) in a.iter().rev().zip(b.iter().rev()).zip(shape.iter_mut().rev()).enumerate() {
        let fits = x == y || x == 1 || y == 1;
        ensure!(fits, Shape, "shapes {a:?} and {b:?} do not broadcast (axis -{}: {x} vs {y})", back + 1);
        *extent = if x == 1 { y } else { x };
    }
    Ok(shape)
}

fn stretches_to(from: &[usize], to: &[usize]) -> bool {
    from.len() <= to.len() && from.iter().rev().zip(to.iter().rev()).all(|(&from, &to)| from == to || from == 1)
}

/// Makes sure that shape `from` broadcasts to exactly `to`.
pub(crate) fn check_stretches(from: &[usize], to: &[usize]) -> Result<()> {
    ensure!(stretches_to(from, to), Shape, "shape {from:?} does not broadcast to {to:?}");
    Ok(())
}

impl Layout {
    /// The stride along `axis` once this layout is stretched to `rank` axes.
    #[inline]
    pub(crate) fn broadcast_stride(&self, axis: usize, rank: usize) -> isize {
        match (axis + self.shape.len()).checked_sub(rank) {
            Some(own) if self.shape[own] != 1 => self.strides[own],
            _ => 0,
        }
    }

    pub(crate) fn broadcasts_to(&self, shape: &[usize]) -> bool {
        stretches_to(&self.shape, shape)
    }

    /// This layout with each axis of stride 0 cut to one element: it broadcasts back to the same values.
    pub(crate) fn without_repeats(&self) -> Result<Layout> {
        let extent = |(&extent, &stride): (&usize, &isize)| if stride == 0 { extent.min(1) } else { extent };
        self.derive(self.shape.iter().zip(&self.strides).map(extent).collect(), self.strides.clone(), 0)
    }

    pub(crate) fn broadcast_to(&self, shape: &[usize]) -> Result<Layout> {
        check_stretches(&self.shape, shape)?;
        let strides = (0..shape.len()).map(|axis| self.broadcast_stride(axis, shape.len())).collect();
        self.derive(Dims::from_slice(shape), strides, 0)
    }
}
