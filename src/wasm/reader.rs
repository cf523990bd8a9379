//! Takes a call's tagged values from the frame, and words the error for one that is refused.

use std::mem::ManuallyDrop;

use super::argument::{Argument, Read, Refusal};
use super::frame::{Tag, flags};
use crate::array::NDArray;
use crate::buffer::Buffer;
use crate::dtype::{DType, Scalar};
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::math::double::ROUNDER;
use crate::layout::{Dims, Layout, MAX_RANK, MAX_SIZE, Order, dims_from};

const MAX_SAFE_INTEGER: f64 = ((1_u64 << 53) - 1) as f64;

/// A slot in which the host has put a 32-bit integer. wasm's own conversions check the range, at several times the cost.
#[inline(always)]
fn small(slot: f64) -> usize {
    (slot + ROUNDER).to_bits() as usize
}

/// Goes through the arguments in order. Those past the last are `undefined`.
pub(super) struct Reader<'a> {
    slots: &'a [f64],
    taken: usize,
    culprit: &'a mut Option<usize>,
}

impl<'a> Reader<'a> {
    /// `slots` start with the number of those that follow.
    pub(super) fn new(slots: &'a [f64], culprit: &'a mut Option<usize>) -> Self {
        Self { slots: &slots[1..][..small(slots[0])], taken: 0, culprit }
    }

    /// The next argument, which errors call `name`.
    #[inline(never)]
    pub(super) fn argument<T: Argument>(&mut self, name: &'static str) -> Result<T> {
        self.taken += 1;
        T::read(self).map_err(|refusal| self.explain(name, refusal))
    }

    #[cold]
    #[inline(never)]
    fn explain(&mut self, name: &str, refusal: Refusal) -> Error {
        match refusal {
            Refusal::Failed(error) => error,
            Refusal::Expected(kind, what) => {
                *self.culprit = Some(self.taken - 1);
                Error::new(kind, format_args!("{} must be {what}", camel_case(name)))
            }
        }
    }

    #[inline(always)]
    fn take(&mut self, count: usize) -> &'a [f64] {
        let (taken, rest) = self.slots.split_at(count);
        self.slots = rest;
        taken
    }

    #[inline(always)]
    pub(super) fn next(&mut self) -> f64 {
        self.take(1)[0]
    }

    /// Steps over the next tag if it is `tag`.
    #[inline(always)]
    pub(super) fn accept(&mut self, tag: Tag) -> bool {
        match self.slots {
            [next, rest @ ..] if *next == f64::from(tag as u8) => {
                self.slots = rest;
                true
            }
            [] => tag == Tag::None,
            _ => false,
        }
    }

    /// The number of items, if a list comes next.
    pub(super) fn list(&mut self) -> Option<usize> {
        self.accept(Tag::List).then(|| small(self.next()))
    }

    /// The code units, if a text comes next.
    pub(super) fn text(&mut self) -> Option<&'a [f64]> {
        self.accept(Tag::Text).then(|| {
            let len = small(self.next());
            self.take(len)
        })
    }

    /// A number that is a safe integer other than −0 counts as an integer, as JavaScript cannot tell.
    #[inline]
    pub(super) fn scalar(&mut self) -> Option<(Scalar, DType)> {
        if self.accept(Tag::Number) {
            let number = self.next();
            let is_integer = number.abs() <= MAX_SAFE_INTEGER && (number as i64 as f64).to_bits() == number.to_bits();
            return Some((if is_integer { (number as i64).into() } else { number.into() }, DType::Float64));
        }
        let value = if self.accept(Tag::Bool) {
            Scalar::Bool(self.next() != 0.0)
        } else if self.accept(Tag::BigInt) {
            Scalar::Int(((self.next() as i128) << 32) + i128::from(self.next() as u32))
        } else {
            return None;
        };
        Some((value, value.natural_dtype()))
    }

    /// A whole number or a bigint, saturated.
    pub(super) fn whole(&mut self) -> Option<i64> {
        match self.scalar()?.0 {
            Scalar::Int(value) => Some(value.clamp(i64::MIN.into(), i64::MAX.into()) as i64),
            Scalar::Float(value) if value == value.trunc() => Some(value as i64),
            _ => None,
        }
    }

    /// One integer from `least` up, or a list of them: at most one more than an array has axes.
    pub(super) fn integers<T>(&mut self, least: i64, convert: fn(i64) -> T) -> Option<Dims<T>> {
        let len = self.list().unwrap_or(1);
        let mut next = || self.whole().filter(|value| (least..=MAX_SIZE as i64).contains(value)).map(convert);
        (len <= 2 * MAX_RANK).then(|| (0..len).map(|_| next()).collect())?
    }

    /// The array of a descriptor: handle, dtype, flags, offset, rank, shape and strides.
    #[inline]
    pub(super) fn array(&mut self) -> Result<NDArray> {
        let &[handle, dtype, flags, offset, rank] = self.take(5) else { unreachable!() };
        // SAFETY: the host has a hold on each buffer that it passes, and keeps it.
        let buffer = Buffer::clone(&ManuallyDrop::new(unsafe { Buffer::from_handle(small(handle) as u32) }));
        let (dtype, flags, rank) = (DType::ALL[small(dtype)], small(flags) as u32, small(rank));
        let (shape, strides) = self.take(2 * rank).split_at(rank);
        let shape = dims_from(rank, |axis| small(shape[axis]));
        let strides = dims_from(rank, |axis| small(strides[axis]) as isize);
        let order = if flags & flags::F_ORDER == 0 { Order::C } else { Order::F };
        let layout =
            Layout::new(shape, strides, small(offset) as i64, buffer.len() >> dtype.itemsize().ilog2(), order)?;
        Ok(NDArray::from_parts(buffer, layout, dtype, flags & flags::WRITABLE != 0))
    }

    /// The one of `choices` whose name comes next. Unlike [`word`](Self::word), it makes no call for each name.
    pub(super) fn one_of<T: Copy>(&mut self, choices: &[T], name: fn(T) -> &'static str) -> Read<T> {
        let text = self.text().unwrap_or_default();
        let found = choices.iter().copied().find(|&choice| spells(text, name(choice)));
        found.ok_or_else(|| none_of(choices.len(), &|place| name(choices[place])))
    }

    /// The value that `words` has for the text that comes next.
    pub(super) fn word<T: Copy>(&mut self, words: &[(&'static str, T)]) -> Read<T> {
        Ok(words[self.place_among(words.len(), &|place| words[place].0)?].1)
    }

    /// Untyped, so that every table of words shares it.
    #[inline(never)]
    fn place_among(&mut self, count: usize, name: Names<'_>) -> Read<usize> {
        let text = self.text().unwrap_or_default();
        (0..count).find(|&place| spells(text, name(place))).ok_or_else(|| none_of(count, name))
    }
}

/// The name of the choice at each place.
type Names<'a> = &'a dyn Fn(usize) -> &'static str;

#[cold]
#[inline(never)]
fn none_of(count: usize, name: Names<'_>) -> Refusal {
    let mut what = String::from("one of");
    for place in 0..count {
        what = format!("{what}{} '{}'", if place > 0 { "," } else { "" }, name(place));
    }
    Refusal::Expected(ErrorKind::Argument, what.into())
}

/// Whether the code units `text` are those of the ASCII `name`.
pub(super) fn spells(text: &[f64], name: &str) -> bool {
    text.len() == name.len() && text.iter().zip(name.bytes()).all(|(&unit, byte)| unit == f64::from(byte))
}

fn camel_case(name: &str) -> String {
    let previous = [b' '].into_iter().chain(name.bytes());
    let cased =
        name.bytes().zip(previous).map(|(byte, last)| if last == b'_' { byte.to_ascii_uppercase() } else { byte });
    cased.filter(|&byte| byte != b'_').map(char::from).collect()
}
