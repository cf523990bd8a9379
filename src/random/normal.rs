//! Marsaglia and Tsang's ziggurat: layers of equal area under the normal density, of which a draw picks one.
//!
//! It spends its bits as NumPy's does. The tables are computed, so values agree with NumPy's to 12 digits.

use std::sync::LazyLock;

use super::attempts::Outcome;
use super::stream::Stream;

const LAYERS: usize = 256;
/// Where the tail starts, for this many layers.
const TAIL: f64 = 3.654_152_885_361_009;
/// How many places across a layer a draw can fall.
const PLACES: f64 = (1_u64 << 52) as f64;

#[derive(Clone, Copy, Default)]
struct Layer {
    /// The places below this one lie under the curve at every height of the layer.
    inside: u64,
    /// The width of one place.
    scale: f64,
    /// The density at the layer's outer edge.
    floor: f64,
}

/// Layer 0 is the base with the tail. The others run from the peak down.
pub(super) struct Ziggurat([Layer; LAYERS]);

pub(super) static ZIGGURAT: LazyLock<Box<Ziggurat>> = LazyLock::new(|| Box::new(Ziggurat::new()));

fn density(x: f64) -> f64 {
    libm::exp(-0.5 * x * x)
}

impl Ziggurat {
    fn new() -> Self {
        /// The area of each layer: `TAIL * density(TAIL)`, and that of the tail.
        const AREA: f64 = 0.004_928_673_233_974_655;
        let layer = |inner: f64, outer: f64, floor| Layer {
            inside: (inner / outer * PLACES) as u64,
            scale: outer / PLACES,
            floor,
        };
        let mut layers = [layer(TAIL, AREA / density(TAIL), 1.0); LAYERS];
        let mut outer = TAIL;
        for index in (1..LAYERS).rev() {
            let inner = if index > 1 { (-2.0 * libm::log(AREA / outer + density(outer))).sqrt() } else { 0.0 };
            layers[index] = layer(inner, outer, density(outer));
            outer = inner;
        }
        Self(layers)
    }

    /// Makes [`Attempts`](super::attempts::Attempts), each of which gives one value or none.
    pub(super) fn attempt(&self, stream: &mut Stream, draws: usize, values: &mut [f64]) -> Outcome {
        let (mut own, mut spent, mut filled) = (stream.clone(), 0, 0);
        while spent < draws {
            let bits = own.next_u64();
            let (index, sign, place) = (usize::from(bits as u8), (bits >> 8) << 63, (bits >> 9) & ((1 << 52) - 1));
            let layer = &self.0[index];
            let mut x = f64::from_bits((place as i64 as f64 * layer.scale).to_bits() | sign);
            spent += 1;
            if place >= layer.inside {
                // A copy, so that the stream itself can stay in registers.
                let mut rest = own.clone();
                let (settled, more) = self.at_edge(&mut rest, index, x, (place >> 8) & 1 == 1);
                (own.state, spent) = (rest.state, spent + more);
                let Some(settled) = settled else { continue };
                x = settled;
            }
            values[filled] = x;
            filled += 1;
        }
        *stream = own;
        Outcome { values: filled, overrun: spent - draws }
    }

    /// Settles a draw that fell where the curve crosses its layer, or in the tail. Also counts the draws that it takes.
    #[cold]
    fn at_edge(&self, stream: &mut Stream, index: usize, x: f64, tail_is_negative: bool) -> (Option<f64>, usize) {
        if index > 0 {
            let (top, floor) = (self.0[index - 1].floor, self.0[index].floor);
            return (((top - floor) * stream.fraction() + floor < density(x)).then_some(x), 1);
        }
        let mut draws = 0;
        loop {
            let beyond = -libm::log1p(-stream.fraction()) / TAIL;
            draws += 2;
            if -2.0 * libm::log1p(-stream.fraction()) > beyond * beyond {
                return (Some(if tail_is_negative { -(TAIL + beyond) } else { TAIL + beyond }), draws);
            }
        }
    }
}
