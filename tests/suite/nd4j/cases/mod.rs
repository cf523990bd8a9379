//! The 87 cases of libnd4j's `NDArrayTest2`, with their expected values. `tests/js/nd4j-cases.test.js` is the twin.

mod arithmetic;
mod contents;
mod layouts;

/// A table of tests that differ only in their arguments.
macro_rules! cases {
    ($($name:ident: $check:expr;)+) => {$(
        #[test]
        fn $name() {
            $check;
        }
    )+};
}
use cases;
