//! The public Rust API, natively and in a browser.

mod products;
#[path = "../../src/testing.rs"]
mod testing;
