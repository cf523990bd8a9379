//! Arrays as text, as NumPy prints them with its default options.

mod digits;
mod style;

use std::fmt::{self, Write};

use style::{Style, lone_word};

use crate::array::NDArray;
use crate::dtype::{DType, Scalar};
use crate::layout::Dims;

const LINE_WIDTH: usize = 75;
/// An array of more elements shows only the ends of its axes.
const MAX_UNELIDED: usize = 1000;
const EDGE_ITEMS: usize = 3;
/// The ends of many axes are still too many elements: past this, outer axes show their first index alone.
const MAX_SHOWN: usize = 50_000;

/// NumPy's `str`, or with `{:#}` its `repr`, which also tells the dtype.
///
/// ```
/// let a = ndlane::NDArray::from_slice(&[1.5_f32, -2.0, 30.0, 0.25], &[2, 2])?;
/// assert_eq!(format!("{a}"), "[[ 1.5  -2.  ]\n [30.    0.25]]");
/// assert_eq!(format!("{:#}", a.tad(0, 1)?), "array([ 1.5, -2. ], dtype=float32)");
/// # Ok::<(), ndlane::Error>(())
/// ```
impl fmt::Display for NDArray {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_repr = formatter.alternate();
        let mut page = Page { sink: formatter, column: 0, owed_spaces: 0 };
        if is_repr {
            self.write_repr(&mut page)
        } else if self.ndim() == 0 {
            page.write_str(&lone_word(self.read(self.layout().offset()), self.dtype()))
        } else {
            self.write_elements(&mut page, "", LINE_WIDTH)
        }
    }
}

impl NDArray {
    fn write_repr(&self, page: &mut Page<'_>) -> fmt::Result {
        const OPENING: &str = "array(";
        page.write_str(OPENING)?;
        self.write_elements(page, ",", LINE_WIDTH - ")".len())?;

        let mut extras = String::new();
        if self.size() > MAX_UNELIDED || (self.size() == 0 && self.ndim() > 1) {
            let list = format!("{:?}", self.shape());
            write!(extras, ", shape=({}{})", &list[1..list.len() - 1], if self.ndim() == 1 { "," } else { "" })?;
        }
        if self.size() == 0 || !matches!(self.dtype(), DType::Bool | DType::Int64 | DType::Float64) {
            write!(extras, ", dtype={}", self.dtype())?;
        }
        match extras.strip_prefix(", ") {
            Some(rest) if page.column + extras.len() + ")".len() > LINE_WIDTH => {
                page.write_str(",")?;
                page.break_lines(1, OPENING.len())?;
                write!(page, "{rest})")
            }
            _ => write!(page, "{extras})"),
        }
    }

    fn write_elements(&self, page: &mut Page<'_>, comma: &str, width: usize) -> fmt::Result {
        if self.size() == 0 {
            return page.write_str("[]");
        }
        let (shown, first) = (Shown::new(self), self.layout().offset());
        let style = Style::new(self.dtype(), &|visit| shown.visit(0, first, visit));
        if self.ndim() == 0 {
            return page.write_str(&style.word(self.read(first)));
        }
        Printer { shown, style: style.with_room_for_false(), comma, width }.write_axis(page, 0, first)
    }
}

/// The elements that are printed.
struct Shown<'a> {
    array: &'a NDArray,
    /// How many indices show at the start and at the end of each axis.
    ends: Dims<(usize, usize)>,
}

impl<'a> Shown<'a> {
    fn new(array: &'a NDArray) -> Self {
        let mut ends = Dims::from_elem((1, 0), array.ndim());
        let mut count = 1;
        for (ends, &extent) in ends.iter_mut().zip(array.shape()).rev() {
            let is_elided = array.size() > MAX_UNELIDED && extent > 2 * EDGE_ITEMS;
            let (head, tail) = if is_elided { (EDGE_ITEMS, EDGE_ITEMS) } else { (extent, 0) };
            count *= head + tail;
            if count > MAX_SHOWN {
                break;
            }
            *ends = (head, tail);
        }
        Self { array, ends }
    }

    /// The offset of each item along `axis` of the block at `offset`, with `None` for the gap.
    fn items(&self, axis: usize, offset: usize) -> impl Iterator<Item = Option<usize>> {
        let ((head, tail), extent, stride) = (self.ends[axis], self.array.shape()[axis], self.array.strides()[axis]);
        let count = head + tail + usize::from(head + tail < extent);
        (0..count).map(move |item| {
            let index = if item < head { item } else { extent - (count - item) };
            (item != head).then(|| offset.wrapping_add_signed(index as isize * stride))
        })
    }

    fn visit(&self, axis: usize, offset: usize, visit: &mut dyn FnMut(Scalar)) {
        if axis == self.ends.len() {
            return visit(self.array.read(offset));
        }
        self.items(axis, offset).flatten().for_each(|offset| self.visit(axis + 1, offset, visit));
    }
}

struct Printer<'a> {
    shown: Shown<'a>,
    style: Style,
    comma: &'a str,
    width: usize,
}

impl Printer<'_> {
    fn write_axis(&self, page: &mut Page<'_>, axis: usize, offset: usize) -> fmt::Result {
        let rank = self.shown.ends.len();
        page.write_str("[")?;
        let indent = page.column;
        for (place, item) in self.shown.items(axis, offset).enumerate() {
            let word = match item {
                Some(_) if axis + 1 < rank => String::new(),
                Some(offset) => self.style.word(self.shown.array.read(offset)),
                None => "...".into(),
            };
            if place > 0 {
                write!(page, "{} ", self.comma)?;
                // Each line leaves room for the brackets that may close on it.
                if axis + 1 < rank || page.column + word.len() + rank > self.width {
                    page.break_lines((rank - 1 - axis).max(1), indent)?;
                }
            }
            match item {
                Some(offset) if axis + 1 < rank => self.write_axis(page, axis + 1, offset)?,
                _ => page.write_str(&word)?,
            }
        }
        page.write_str("]")
    }
}

/// Text that knows its column, and ends no line with spaces.
struct Page<'a> {
    sink: &'a mut dyn Write,
    column: usize,
    owed_spaces: usize,
}

impl Page<'_> {
    fn break_lines(&mut self, count: usize, indent: usize) -> fmt::Result {
        (self.column, self.owed_spaces) = (indent, indent);
        (0..count).try_for_each(|_| self.sink.write_str("\n"))
    }
}

impl Write for Page<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let visible = text.trim_ascii_end();
        if !visible.is_empty() {
            write!(self.sink, "{:1$}{visible}", "", std::mem::take(&mut self.owed_spaces))?;
        }
        self.owed_spaces += text.len() - visible.len();
        self.column += text.len();
        Ok(())
    }
}
