//! The one error type.

/// What kind of fault an [`Error`] reports. JavaScript sees it as `NdError.code`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Shapes that do not fit each other, or one past the limits.
    Shape,
    /// A dtype that the operation does not take, or a value that its dtype cannot hold.
    DType,
    /// An index or an axis out of range.
    Index,
    /// Any other bad argument.
    Argument,
    /// An allocation that cannot be met.
    Memory,
    /// A malformed or unsupported file.
    Format,
    /// A fault in ndlane itself.
    Internal,
}

/// A refused operation. Nothing was written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {}", .0.operation, .0.cause)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    operation: &'static str,
    cause: String,
    /// The size of the allocation that the heap had no room for, or 0.
    refused_bytes: u64,
}

/// Takes text up to a limit, as a cause may quote input of any length.
struct Abridged(String);

impl std::fmt::Write for Abridged {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        const MOST_BYTES: usize = 2000;
        let fitting = text.floor_char_boundary(MOST_BYTES - self.0.len());
        self.0.push_str(&text[..fitting]);
        if fitting == text.len() { Ok(()) } else { Err(std::fmt::Error) }
    }
}

/// The result of every operation that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    #[inline(never)]
    pub(crate) fn new(kind: ErrorKind, cause: std::fmt::Arguments<'_>) -> Self {
        let mut text = Abridged(String::new());
        if std::fmt::write(&mut text, cause).is_err() {
            text.0.push('…');
        }
        Self(Box::new(Details { kind, operation: "ndlane", cause: text.0, refused_bytes: 0 }))
    }

    #[cold]
    pub(crate) fn out_of_memory(bytes: u64) -> Self {
        let mut error = Self::new(ErrorKind::Memory, format_args!("cannot allocate {bytes} bytes"));
        error.0.refused_bytes = bytes;
        error
    }

    /// The same fault, said to be about `subject`.
    #[cold]
    pub(crate) fn about(mut self, subject: std::fmt::Arguments<'_>) -> Self {
        self.0.cause = Self::new(self.kind(), format_args!("{subject}: {}", self.cause())).0.cause;
        self
    }

    /// How much room the host has to make for another try to get further, or 0 if none would.
    #[cfg(all(target_arch = "wasm32", feature = "bindings"))]
    pub(crate) fn refused_bytes(&self) -> u64 {
        self.0.refused_bytes
    }

    /// The kind of fault.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The operation that was called.
    pub fn operation(&self) -> &'static str {
        self.0.operation
    }

    /// What was wrong, with the offending values.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }
}

/// Runs the body of a public operation and puts its name on any error, replacing that of an inner one.
#[inline]
pub(crate) fn named<T>(operation: &'static str, body: impl FnOnce() -> Result<T>) -> Result<T> {
    body().map_err(|mut error| {
        error.0.operation = operation;
        error
    })
}

/// Makes an [`Error`]: `fault!(Shape, "{a:?} does not fit {b:?}")`.
macro_rules! fault {
    ($kind:ident, $($cause:tt)+) => {
        $crate::error::Error::new($crate::error::ErrorKind::$kind, format_args!($($cause)+))
    };
}

/// Returns an [`Error`] unless the condition holds: `ensure!(n > 0, Argument, "n is {n}")`.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($cause:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::fault!($kind, $($cause)+));
        }
    };
}

pub(crate) use {ensure, fault};

#[cfg(test)]
mod tests {
    use super::Error;
    use crate::testing::test;

    #[test]
    fn a_subject_leaves_the_size_of_a_refused_allocation() {
        let error = Error::out_of_memory(8).about(format_args!("array 'a'"));
        assert_eq!((error.cause(), error.0.refused_bytes), ("array 'a': cannot allocate 8 bytes", 8));
    }
}
