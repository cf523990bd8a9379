//! What the headers of `.npy`, a Python literal, and of safetensors, JSON, have in common.

use std::fmt::{Display, Formatter, Write};

use crate::error::{Error, Result, ensure, fault};
use crate::layout::{Dims, MAX_RANK};

/// A position in the text of a header. Every method that takes a token skips the space before it.
pub(super) struct Scanner<'a> {
    text: &'a [u8],
    pub rest: &'a [u8],
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, rest: text }
    }

    #[cold]
    pub fn unexpected(&self, wanted: &str) -> Error {
        let position = self.text.len() - self.rest.len();
        let found: &dyn Display = if self.rest.is_empty() { &"its end" } else { &Quoted(self.rest.trim_ascii_end()) };
        fault!(Format, "the header is malformed at its byte {position}: expected {wanted}, found {found}")
    }

    #[inline(never)]
    pub fn peek(&mut self) -> Option<u8> {
        self.rest = self.rest.trim_ascii_start();
        self.rest.first().copied()
    }

    /// Takes `token` if it comes next.
    #[inline(never)]
    pub fn eat(&mut self, token: &str) -> bool {
        self.peek();
        self.rest.strip_prefix(token.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    #[inline(never)]
    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(token)) }
    }

    pub fn expect_end(&mut self) -> Result<()> {
        if self.peek().is_none() { Ok(()) } else { Err(self.unexpected("nothing more")) }
    }

    /// Takes the bytes up to the first that is not `wanted`, space included.
    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(self.rest.iter().take_while(|&&byte| wanted(byte)).count());
        self.rest = rest;
        taken
    }

    /// Calls `item` for each item between two brackets. A comma may follow the last.
    #[inline(never)]
    pub fn items(&mut self, [open, close]: [&str; 2], item: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.expect(open)?;
        while !self.eat(close) {
            item(self)?;
            if !self.eat(",") {
                return self.expect(close);
            }
        }
        Ok(())
    }

    /// A shape, or another short list of counts. Each may have Python 2's `L`.
    pub fn counts(&mut self, brackets: [&str; 2]) -> Result<Dims<u64>> {
        let mut counts = Dims::new();
        self.items(brackets, &mut |scanner| {
            ensure!(counts.len() < MAX_RANK, Format, "the shape has more than the limit of {MAX_RANK} axes");
            counts.push(scanner.count()?);
            let _ = scanner.eat("L") || scanner.eat("l");
            Ok(())
        })?;
        Ok(counts)
    }

    fn count(&mut self) -> Result<u64> {
        if !self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            return Err(self.unexpected("a whole number from 0 up"));
        }
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        let append = |value: u64, digit: &u8| value.checked_mul(10)?.checked_add((digit - b'0').into());
        digits.iter().try_fold(0, append).ok_or_else(|| fault!(Format, "the number {} overflows", Quoted(digits)))
    }
}

/// Text from a file as a message shows it: in quotes, short, and with no control characters.
pub(super) struct Quoted<'a>(pub &'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> std::fmt::Result {
        const SHOWN: usize = 80;
        formatter.write_char('\'')?;
        let mut rest = &self.0[..self.0.len().min(SHOWN)];
        while !rest.is_empty() {
            // The shortest start that is UTF-8 is one letter. `from_utf8_lossy` would bring a second decoder.
            let text = (1..rest.len() + 1).find_map(|len| str::from_utf8(&rest[..len]).ok()).unwrap_or("\0");
            formatter.write_str(if text.starts_with(char::is_control) { "\u{fffd}" } else { text })?;
            rest = &rest[text.len()..];
        }
        formatter.write_str(if self.0.len() > SHOWN { "…'" } else { "'" })
    }
}

/// Numbers with commas between them, and a space after each comma unless the format is `{:#}`.
pub(super) struct List<'a, T>(pub &'a [T]);

impl<T: Display> Display for List<'_, T> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> std::fmt::Result {
        let comma = if formatter.alternate() { "," } else { ", " };
        let mut items = self.0.iter().enumerate();
        items.try_for_each(|(index, item)| write!(formatter, "{}{item}", if index > 0 { comma } else { "" }))
    }
}

/// Says of an error which array it is about.
#[inline(never)]
pub(super) fn in_array(name: &str, error: Error) -> Error {
    error.about(format_args!("array {}", Quoted(name.as_bytes())))
}
