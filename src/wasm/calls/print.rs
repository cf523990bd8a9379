//! Arrays as text.

use std::fmt::{self, Write};

use super::calls;
use crate::array::NDArray;
use crate::buffer::try_extend;
use crate::error::Result;

/// Text that grows without aborting when memory runs out.
struct Text(Result<Vec<u8>>);

impl fmt::Write for Text {
    fn write_str(&mut self, piece: &str) -> fmt::Result {
        let Ok(bytes) = &mut self.0 else { return Err(fmt::Error) };
        if let Err(error) = try_extend(bytes, piece.as_bytes()) {
            self.0 = Err(error);
        }
        Ok(())
    }
}

fn print(array: &NDArray, is_repr: bool) -> Result<String> {
    let mut text = Text(Ok(Vec::new()));
    // The text itself keeps the cause of a failure.
    let _ = if is_repr { write!(text, "{array:#}") } else { write!(text, "{array}") };
    Ok(String::from_utf8(text.0?).unwrap_or_default())
}

calls! {
    "print" => |a: NDArray, is_repr: bool| print(&a, is_repr);
}
