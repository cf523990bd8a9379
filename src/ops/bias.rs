//! A bias along the channel axis, and its gradient.

use super::destination::check_out;
use super::elementwise::{Elementwise, Output};
use super::operand::Operand;
use super::reduce::Reduce;
use crate::array::NDArray;
use crate::dtype::Kind;
use crate::error::{Result, ensure, named};
use crate::layout::{Dims, Order};

/// Where the channels of a tensor are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChannelFormat {
    /// Along the last axis.
    #[default]
    Nhwc,
    /// Along axis 1, at every rank.
    Nchw,
}

impl ChannelFormat {
    fn channel_axis(self, array: &NDArray) -> Result<usize> {
        array.check_has_rows()?;
        Ok(if self == Self::Nhwc { array.ndim() - 1 } else { 1 })
    }
}

impl NDArray {
    /// Adds a vector along the channel axis. The bias may have unit axes, and is cast to this array's dtype.
    pub fn bias_add(&self, bias: impl Into<Operand>, format: ChannelFormat, out: Option<&NDArray>) -> Result<NDArray> {
        let bias: Operand = bias.into();
        named("biasAdd", || {
            let axis = format.channel_axis(self)?;
            let (channels, bias_shape) = (self.shape()[axis], bias.shape());
            let is_vector = bias_shape.iter().filter(|&&extent| extent != 1).count() <= 1;
            let fits = is_vector && bias_shape.iter().product::<usize>() == channels;
            ensure!(
                fits,
                Shape,
                "a bias of shape {bias_shape:?} does not fit the {channels} channels on axis {axis} of {:?}",
                self.shape()
            );
            let is_fractional = bias.claim().is_some_and(|claim| claim.kind() == Kind::Float);
            ensure!(self.dtype().is_float() || !is_fractional, DType, "cannot add a float bias to {}", self.dtype());
            if let Some(out) = out {
                check_out(out, self.shape(), self.dtype())?;
            }
            let mut shape = Dims::from_elem(1, self.ndim() - axis);
            shape[0] = channels;
            let bias = bias.to_array(self.dtype())?.reshaped(&shape, Order::C)?;
            Elementwise::Add.apply(&[self.into(), bias.into()], Output { dtype: None, out })
        })
    }

    /// This gradient, summed over every axis but the channel's.
    pub fn bias_add_grad(&self, format: ChannelFormat) -> Result<NDArray> {
        named("biasAddGrad", || {
            let channel_axis = format.channel_axis(self)? as isize;
            let others: Dims<isize> = (0..self.ndim() as isize).filter(|&axis| axis != channel_axis).collect();
            self.sum(Reduce::over(others.as_slice()))
        })
    }
}
