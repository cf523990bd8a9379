//! Sweeps that prove the stated bounds. The dense ones run with `cargo test --release math -- --ignored --nocapture`.

mod double;
mod half;
mod reference;
mod single;

/// Evenly scattered values in `[0, 1)`: the multiples of an irrational `step`, in fixed point.
fn scattered(count: u64, step: u64) -> impl Iterator<Item = f64> {
    (0..count).map(move |index| (index.wrapping_mul(step) >> 11) as f64 / (1_u64 << 53) as f64)
}

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
const ROOT_TWO: u64 = 0x6a09_e667_f3bc_c909;

/// The largest error met so far, in ULP, and its arguments.
#[derive(Default)]
struct Worst(f64, [f64; 2]);

impl Worst {
    fn note(&mut self, error: f64, arguments: [f64; 2]) {
        let error = if error.is_nan() { f64::INFINITY } else { error };
        if error > self.0 {
            *self = Self(error, arguments);
        }
    }

    fn is_within(&self, name: &str, bound: f64) -> bool {
        println!("{name}: {:.3} ULP at {:?}, against a bound of {bound}", self.0, self.1);
        self.0 <= bound
    }
}
