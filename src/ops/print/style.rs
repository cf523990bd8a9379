//! How the elements of one array are written, so that they line up.

use super::digits::{Decimal, Places};
use crate::dtype::{DType, Integer, Scalar};

/// The most digits after the point, as NumPy's default `precision`.
const MAX_PLACES: i32 = 8;

/// Calls its argument with each element that is shown.
pub(super) type Elements<'a> = &'a dyn Fn(&mut dyn FnMut(Scalar));

pub(super) struct Style {
    dtype: DType,
    places: Places,
    /// The widths of what stands before the point, of the digits after it, and of the digits of the exponent.
    whole: usize,
    fraction: usize,
    exponent: usize,
}

/// An element, cut at its decimal point.
#[derive(Default)]
struct Parts {
    whole: String,
    fraction: String,
    exponent: i32,
}

/// The magnitude from which floats of `dtype` are written with an exponent.
fn exponent_threshold(dtype: DType, for_float64: f64) -> f64 {
    match dtype {
        DType::Float16 | DType::BFloat16 => 1e3,
        DType::Float32 => 1e6,
        _ => for_float64,
    }
}

/// The text of a value that has no decimal point.
fn plain_word(value: Scalar) -> Option<String> {
    Some(match value {
        Scalar::Bool(truth) => if truth { "True" } else { "False" }.into(),
        Scalar::Int(integer) => Integer(integer).to_string(),
        Scalar::Float(f64::INFINITY) => "inf".into(),
        Scalar::Float(f64::NEG_INFINITY) => "-inf".into(),
        Scalar::Float(float) => float.is_nan().then_some("nan")?.into(),
    })
}

impl Parts {
    fn new(value: f64, dtype: DType, places: Places) -> Self {
        let decimal = Decimal::new(value, dtype, places);
        let exponent = if places.scientific { decimal.exponent } else { 0 };
        let mut parts = Self { exponent, ..Self::default() };
        parts.whole.extend(value.is_sign_negative().then_some('-'));
        let last_power = (decimal.exponent + 1 - decimal.digits.len() as i32).min(exponent);
        for power in (last_power..decimal.exponent.max(exponent) + 1).rev() {
            if power < exponent { &mut parts.fraction } else { &mut parts.whole }.push(decimal.digit(power));
        }
        parts
    }

    fn exponent_text(&self, width: usize) -> String {
        format!("e{}{:0width$}", if self.exponent < 0 { '-' } else { '+' }, self.exponent.unsigned_abs())
    }
}

/// A value on its own, with all the digits that it needs.
pub(super) fn lone_word(value: Scalar, dtype: DType) -> String {
    plain_word(value).unwrap_or_else(|| {
        let float = value.to_f64();
        let scientific = float != 0.0 && !(1e-4..exponent_threshold(dtype, 1e16)).contains(&float.abs());
        let parts = Parts::new(float, dtype, Places { least: i32::MIN, most: i32::MAX, scientific });
        let Parts { whole, fraction, .. } = &parts;
        match (scientific, fraction.is_empty()) {
            (true, true) => format!("{whole}{}", parts.exponent_text(2)),
            (true, false) => format!("{whole}.{fraction}{}", parts.exponent_text(2)),
            (false, _) => format!("{whole}.{fraction:0<1}"),
        }
    })
}

impl Style {
    pub(super) fn new(dtype: DType, elements: Elements<'_>) -> Self {
        let (mut least, mut greatest) = (f64::INFINITY, 0.0);
        elements(&mut |value| {
            let size = value.to_f64().abs();
            if size.is_finite() && size > 0.0 {
                (least, greatest) = (size.min(least), size.max(greatest));
            }
        });
        let rounded = |value: f64| Scalar::Float(value).cast(dtype).to_f64();
        let scientific = dtype.is_float()
            && (greatest >= exponent_threshold(dtype, 1e8) || least < rounded(1e-4) || rounded(greatest / least) > 1e3);

        let places = Places { least: 0, most: MAX_PLACES, scientific };
        let mut style = Self { dtype, places, whole: 0, fraction: 0, exponent: 2 };
        let mut plain_width = 0;
        elements(&mut |value| match plain_word(value) {
            Some(word) => plain_width = word.len().max(plain_width),
            None => {
                let parts = Parts::new(value.to_f64(), dtype, places);
                style.whole = style.whole.max(parts.whole.len());
                style.fraction = style.fraction.max(parts.fraction.len());
                style.exponent = style.exponent.max(if parts.exponent.abs() < 100 { 2 } else { 3 });
            }
        });
        if scientific {
            style.places = Places { least: style.fraction as i32, most: style.fraction as i32, scientific };
        }
        style.whole += plain_width.saturating_sub(style.width());
        style
    }

    /// Leaves room for `False` even if every element is true.
    pub(super) fn with_room_for_false(self) -> Self {
        Self { whole: if self.dtype == DType::Bool { "False".len() } else { self.whole }, ..self }
    }

    fn width(&self) -> usize {
        let exponent = if self.places.scientific { "e+".len() + self.exponent } else { 0 };
        self.whole + usize::from(self.dtype.is_float()) + self.fraction + exponent
    }

    /// An element, padded to the common width.
    pub(super) fn word(&self, value: Scalar) -> String {
        if let Some(word) = plain_word(value) {
            return format!("{word:>0$}", self.width());
        }
        let parts = Parts::new(value.to_f64(), self.dtype, self.places);
        let (whole, fraction) = (&parts.whole, &parts.fraction);
        let (before, after) = (self.whole, self.fraction);
        if self.places.scientific {
            format!("{whole:>before$}.{fraction:0<after$}{}", parts.exponent_text(self.exponent))
        } else {
            format!("{whole:>before$}.{fraction:after$}")
        }
    }
}
