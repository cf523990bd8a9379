//! The header of a safetensors file.

use super::json;
use crate::buffer::try_push;
use crate::dtype::DType;
use crate::error::{Result, ensure, fault};
use crate::io::scanner::{Quoted, Scanner, in_array};
use crate::io::source::Description;
use crate::layout::{Dims, Order};

pub(super) const METADATA_KEY: &str = "__metadata__";

/// Every dtype with its name here, in the order in which tensors are written.
pub(super) const DTYPES: [(DType, &str); DType::ALL.len()] = [
    (DType::UInt64, "U64"),
    (DType::Int64, "I64"),
    (DType::Float64, "F64"),
    (DType::Float32, "F32"),
    (DType::UInt32, "U32"),
    (DType::Int32, "I32"),
    (DType::BFloat16, "BF16"),
    (DType::Float16, "F16"),
    (DType::UInt16, "U16"),
    (DType::Int16, "I16"),
    (DType::Int8, "I8"),
    (DType::UInt8, "U8"),
    (DType::Bool, "BOOL"),
];

#[derive(Default)]
pub(super) struct Header {
    pub tensors: Vec<Tensor>,
    pub metadata: Vec<(String, String)>,
}

/// An entry as it stands, so that a tensor that ndlane cannot hold does not bar the way to the others.
pub(super) struct Tensor {
    pub name: String,
    dtype: String,
    shape: Dims<u64>,
    pub start: u64,
    pub end: u64,
}

impl Tensor {
    pub fn describe(&self) -> Result<Description> {
        let Some(&(dtype, _)) = DTYPES.iter().find(|(_, name)| *name == self.dtype) else {
            let kind = match self.dtype.as_bytes() {
                [b'C', b'0'..=b'9', ..] => "complex numbers",
                [b'F', b'4' | b'6' | b'8', ..] => "floats of 8 bits or fewer",
                _ => "an unknown type",
            };
            let dtype = Quoted(self.dtype.as_bytes());
            return Err(fault!(Format, "the dtype is {dtype} ({kind}), which ndlane does not support"));
        };
        let description = Description::new(&self.shape, dtype, Order::C)?;
        let (needed, given) = (description.nbytes, self.end - self.start);
        ensure!(needed == given, Format, "{description} takes {needed} bytes, but its data_offsets span {given}");
        Ok(description)
    }
}

pub(super) fn parse(text: &[u8]) -> Result<Header> {
    let mut header = Header::default();
    let mut scanner = Scanner::new(text);
    json::object(&mut scanner, &mut |scanner, name| {
        if name != METADATA_KEY {
            let tensor = tensor(scanner).map_err(|error| in_array(&name, error))?;
            try_push(&mut header.tensors, Tensor { name, ..tensor })
        } else if scanner.eat("null") {
            Ok(())
        } else {
            json::object(scanner, &mut |scanner, key| try_push(&mut header.metadata, (key, json::string(scanner)?)))
        }
    })?;
    scanner.expect_end().map(|()| header)
}

fn tensor(scanner: &mut Scanner) -> Result<Tensor> {
    let (mut dtype, mut shape, mut offsets) = (None, None, None);
    json::object(scanner, &mut |scanner, key| {
        let is_repeated = match key.as_str() {
            "dtype" => dtype.replace(json::string(scanner)?).is_some(),
            "shape" => shape.replace(scanner.counts(["[", "]"])?).is_some(),
            "data_offsets" => offsets.replace(scanner.counts(["[", "]"])?).is_some(),
            _ => return json::skip_value(scanner, 0),
        };
        ensure!(!is_repeated, Format, "the header has the key '{key}' twice");
        Ok(())
    })?;
    let missing = |key: &str| fault!(Format, "the header lacks the key '{key}'");
    let (dtype, shape) = (dtype.ok_or_else(|| missing("dtype"))?, shape.ok_or_else(|| missing("shape"))?);
    match offsets.ok_or_else(|| missing("data_offsets"))?[..] {
        [start, end] if start <= end => Ok(Tensor { name: String::new(), dtype, shape, start, end }),
        _ => Err(fault!(Format, "its data_offsets are not a start and an end")),
    }
}
