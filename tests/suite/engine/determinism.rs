use ndlane::{DType, NDArray, Order, Result, set_threads};

use crate::testing::test;

/// A hash of the bits that several operations give on arrays large enough for the pool.
fn fingerprint() -> Result<u32> {
    let a = NDArray::arange(0, 601 * 401, 1, DType::Float32)?.multiply(0.37)?.sin()?.reshape(&[601, 401])?;
    let tall = NDArray::arange(0, 240_000, 1, DType::Float32)?.sin()?.add(0.5)?.reshape(&[40_000, 6])?;
    let algorithm = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    let mut hasher = algorithm.digest();
    for result in [a.sum(..), a.sum(0), a.mean(1), a.std(0), a.argmax(0), a.t()?.exp(), a.add(a.max(0)?), tall.var(0)] {
        hasher.update(&result?.tobytes(Order::C)?);
    }
    Ok(hasher.finalize())
}

/// `tests/js/determinism.test.js` has the same number, which ties every host to the native build.
/// A change to the tiles changes it: take the new one from a native run.
#[test]
fn one_thread_and_many_give_the_same_bits_on_every_target() {
    for threads in [1, 2, usize::MAX] {
        set_threads(threads);
        assert_eq!(fingerprint().unwrap(), 2_003_271_933);
    }
}
