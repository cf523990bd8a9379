//! Standardises the columns of a table, and gives their correlations.

use ndlane::{NDArray, Result, Slice};

fn main() -> Result<()> {
    let heights_and_weights = [158.0_f32, 52.0, 171.0, 68.0, 180.0, 81.0, 165.0, 70.0];
    let table = NDArray::from_slice(&heights_and_weights, &[4, 2])?;

    // The difference is owned, so the quotient reuses its buffer.
    let scores = (&table - table.mean(0)?) / table.std(0)?;
    println!("The first two rows:\n{}", scores.slice(&Slice::parse(":2")?)?);

    let correlations = scores.t()?.matmul(&scores)? / 4.0;
    println!("Correlations:\n{correlations}");
    Ok(())
}
