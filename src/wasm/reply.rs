//! Writes a call's result to the frame.

use std::mem::ManuallyDrop;

use super::frame::{Tag, flags};
use crate::array::NDArray;
use crate::dtype::{DType, Scalar};
use crate::layout::{Dims, Order};

/// Fills slots in order.
pub(super) struct Writer<'a>(&'a mut [f64]);

impl<'a> Writer<'a> {
    pub(super) fn new(slots: &'a mut [f64]) -> Self {
        Self(slots)
    }

    #[inline(always)]
    fn take(&mut self, count: usize) -> &'a mut [f64] {
        let (taken, rest) = std::mem::take(&mut self.0).split_at_mut(count);
        self.0 = rest;
        taken
    }

    pub(super) fn tagged(&mut self, tag: Tag, values: &[f64]) {
        self.take(1)[0] = f64::from(tag as u8);
        values.iter().for_each(|&value| self.take(1)[0] = value);
    }
}

/// A type that a call can give.
pub(super) trait Reply {
    /// The most slots that [`write`](Self::write) fills.
    fn slots(&self) -> usize {
        3
    }

    fn write(&self, writer: &mut Writer<'_>);
}

/// Implements [`Reply`] for each row, whose value takes at most three slots.
macro_rules! replies {
    ($($type:ty => |$value:pat_param, $writer:ident| $write:expr;)+) => {$(
        impl Reply for $type {
            fn write(&self, $writer: &mut Writer<'_>) {
                let $value = *self;
                $write
            }
        }
    )+};
}

replies! {
    () => |(), writer| writer.tagged(Tag::None, &[]);
    bool => |value, writer| writer.tagged(Tag::Bool, &[f64::from(value)]);
    f64 => |value, writer| writer.tagged(Tag::Number, &[value]);
    usize => |value, writer| (value as f64).write(writer);
    isize => |value, writer| (value as f64).write(writer);
    Scalar => |value, writer| match value {
        Scalar::Bool(value) => value.write(writer),
        Scalar::Int(value) => writer.tagged(Tag::BigInt, &[(value >> 32) as i64 as f64, (value as u32).into()]),
        Scalar::Float(value) => value.write(writer),
    };
}

/// Hands the host a hold on the buffer, and all that its `NDArray` has to know.
impl Reply for NDArray {
    fn slots(&self) -> usize {
        10 + 2 * self.ndim()
    }

    #[inline(never)]
    fn write(&self, writer: &mut Writer<'_>) {
        let (buffer, layout) = (self.buffer(), self.layout());
        let flags = (u32::from(self.is_writable()) * flags::WRITABLE)
            | (u32::from(self.order() == Order::F) * flags::F_ORDER)
            | (u32::from(layout.is_plain()) * flags::PLAIN);
        let may_be_known = self.is_shared();
        let handle = ManuallyDrop::new(buffer.clone()).handle();
        let (shape, strides) = (self.shape(), self.strides());
        let (head, axes) = writer.take(10 + 2 * shape.len()).split_at_mut(10);
        head[0] = f64::from(Tag::Array as u8);
        // The host reads the handle and the address as unsigned.
        head[1..].copy_from_slice(
            &[
                handle as i32,
                may_be_known.into(),
                buffer.start().addr() as i32,
                buffer.len() as i32,
                self.dtype() as i32,
                flags as i32,
                layout.offset() as i32,
                layout.size() as i32,
                shape.len() as i32,
            ]
            .map(f64::from),
        );
        for axis in 0..shape.len() {
            axes[axis] = (shape[axis] as i32).into();
            axes[shape.len() + axis] = (strides[axis] as i32).into();
        }
    }
}

impl Reply for str {
    fn slots(&self) -> usize {
        2 + self.len()
    }

    fn write(&self, writer: &mut Writer<'_>) {
        writer.tagged(Tag::Text, &[self.encode_utf16().count() as f64]);
        self.encode_utf16().for_each(|unit| writer.take(1)[0] = unit.into());
    }
}

impl<T: Reply> Reply for [T] {
    fn slots(&self) -> usize {
        self.iter().map(T::slots).fold(2, usize::saturating_add)
    }

    fn write(&self, writer: &mut Writer<'_>) {
        writer.tagged(Tag::List, &[self.len() as f64]);
        self.iter().for_each(|item| item.write(writer));
    }
}

/// Implements [`Reply`] for each row, as that of another value.
macro_rules! replies_as {
    ($([$($generics:tt)*] $type:ty => |$value:ident| $other:expr;)+) => {$(
        impl<$($generics)*> Reply for $type {
            fn slots(&self) -> usize {
                let $value = self;
                $other.slots()
            }

            fn write(&self, writer: &mut Writer<'_>) {
                let $value = self;
                $other.write(writer)
            }
        }
    )+};
}

replies_as! {
    [] String => |text| text.as_str();
    [] DType => |dtype| dtype.name();
    [] &dyn Reply => |reply| (**reply);
    [T: Reply] Vec<T> => |items| items.as_slice();
    [T: Reply] Dims<T> => |items| items.as_slice();
    [T: Reply, const N: usize] [T; N] => |items| items.as_slice();
    [T: Reply] Option<T> => |option| option.as_ref().map_or(&() as &dyn Reply, |value| value);
    [A: Reply, B: Reply] (A, B) => |pair| [&pair.0 as &dyn Reply, &pair.1];
    [A: Reply, B: Reply, C: Reply] (A, B, C) => |triple| [&triple.0 as &dyn Reply, &triple.1, &triple.2];
}
