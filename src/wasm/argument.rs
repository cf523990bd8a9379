//! The types that a call can ask for, and what each expects of the user's value.

use super::frame::Tag;
use super::reader::Reader;
use crate::array::NDArray;
use crate::buffer::try_with_capacity;
use crate::dtype::{DType, Kind, Scalar};
use crate::error::{Error, ErrorKind, Result};
use crate::layout::{Axes, Dims, MAX_SIZE, Order};
use crate::ops::operand::{Form, Operand};

/// Why an argument cannot be used.
pub(super) enum Refusal {
    /// It is not what this says: "an integer".
    Expected(ErrorKind, std::borrow::Cow<'static, str>),
    Failed(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) type Read<T> = Result<T, Refusal>;

pub(super) fn expected<T>(what: &'static str) -> Read<T> {
    Err(Refusal::Expected(ErrorKind::Argument, what.into()))
}

/// A type that a call can ask for.
pub(super) trait Argument: Sized {
    fn read(reader: &mut Reader<'_>) -> Read<Self>;
}

fn of_kind<T>(kind: ErrorKind, read: Read<T>) -> Read<T> {
    read.map_err(|refusal| match refusal {
        Refusal::Expected(_, what) => Refusal::Expected(kind, what),
        failed => failed,
    })
}

/// The extents of a new array.
pub(super) struct Shape(Dims<usize>);

impl std::ops::Deref for Shape {
    type Target = [usize];

    fn deref(&self) -> &[usize] {
        &self.0
    }
}

/// Implements [`Argument`] for each row: `Type => |reader| how to read one;`.
macro_rules! arguments {
    ($($type:ty => |$reader:ident| $read:expr;)+) => {$(
        impl $crate::wasm::argument::Argument for $type {
            fn read($reader: &mut $crate::wasm::reader::Reader<'_>) -> $crate::wasm::argument::Read<Self> {
                $read
            }
        }
    )+};
}

pub(super) use arguments;

arguments! {
    bool => |reader| if reader.accept(Tag::Bool) { Ok(reader.next() != 0.0) } else { expected("true or false") };
    Scalar => |reader| reader.scalar().map_or(expected("a number, a bigint or a boolean"), |(value, _)| Ok(value));
    f64 => |reader| match reader.scalar() {
        None | Some((Scalar::Bool(_), _)) => expected("a number"),
        Some((value, _)) => Ok(value.to_f64()),
    };
    isize => |reader| reader.whole().and_then(|value| value.try_into().ok()).map_or(expected("a 32-bit integer"), Ok);
    usize => |reader| match isize::read(reader) {
        Ok(value @ 0..) => Ok(value as usize),
        _ => expected("an integer from 0 to 2147483647"),
    };
    Dims<isize> => |reader| {
        let integers = reader.integers(-(MAX_SIZE as i64), |value| value as isize);
        integers.map_or(expected("a 32-bit integer, or a list with one for each of up to 32 axes"), Ok)
    };
    Shape => |reader| {
        let refusal = expected("a list of up to 32 integers from 0 to 2147483647");
        of_kind(ErrorKind::Shape, reader.integers(0, |value| value as usize).map(Shape).map_or(refusal, Ok))
    };
    Axes => |reader| Ok(Option::<Dims<isize>>::read(reader)?.map_or(Axes::ALL, |axes| axes.as_slice().into()));
    DType => |reader| of_kind(ErrorKind::DType, reader.one_of(DType::ALL, DType::name));
    Order => |reader| reader.word(&[("C", Order::C), ("F", Order::F)]);
    String => |reader| {
        let Some(units) = reader.text() else { return expected("a string") };
        let mut text = String::from_utf8(try_with_capacity(3 * units.len())?).unwrap_or_default();
        let characters = char::decode_utf16(units.iter().map(|&unit| unit as u16));
        text.extend(characters.map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)));
        Ok(text)
    };
    Operand => |reader| Ok(Operand(if reader.accept(Tag::Array) {
        Form::Typed(reader.array()?)
    } else if reader.accept(Tag::WeakArray) {
        let kind = [Kind::Bool, Kind::Signed, Kind::Float][reader.next() as usize];
        Form::List(reader.array()?, kind)
    } else if let Some((value, alone)) = reader.scalar() {
        Form::Value(value, alone)
    } else {
        return expected("an NDArray, a number, a list or a typed array");
    }));
    NDArray => |reader| Ok(Operand::read(reader)?.into_array()?);
}

/// `undefined` and `null` are `None`.
impl<T: Argument> Argument for Option<T> {
    #[inline]
    fn read(reader: &mut Reader<'_>) -> Read<Self> {
        if reader.accept(Tag::None) { Ok(None) } else { T::read(reader).map(Some) }
    }
}

impl<T: Argument> Argument for Vec<T> {
    fn read(reader: &mut Reader<'_>) -> Read<Self> {
        let Some(len) = reader.list() else { return expected("a list") };
        let mut items = try_with_capacity(len)?;
        for _ in 0..len {
            items.push(T::read(reader).map_err(of_each_item)?);
        }
        Ok(items)
    }
}

fn of_each_item(refusal: Refusal) -> Refusal {
    match refusal {
        Refusal::Expected(kind, what) => Refusal::Expected(kind, format!("a list in which each is {what}").into()),
        failed => failed,
    }
}
