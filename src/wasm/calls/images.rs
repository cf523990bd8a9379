//! Pixels for a canvas.

use super::calls;
use crate::array::NDArray;
use crate::dtype::DType;
use crate::error::{Result, fault};
use crate::layout::Order;
use crate::ops::destination::check_out;
use crate::ops::{Elementwise, Fusion};
use crate::parallel;
use crate::simd::{swizzle, u8x16, u32x4};

calls! {
    "fromImageData" => |out: NDArray, image: NDArray| {
        check_out(&out, image.shape(), DType::UInt8).and_then(|()| out.assign(image)).map(|()| out)
    };
    "toImageData" => |a: NDArray| to_rgba(&a);
}

const OPAQUE: u32 = 0xff00_0000;
const CHUNK_PIXELS: usize = 1 << 14;

/// The C-contiguous `[height, width, 4]` bytes of a grey, RGB or RGBA image.
fn to_rgba(image: &NDArray) -> Result<NDArray> {
    let (height, width, channels) = match *image.shape() {
        [height, width] if image.size() > 0 => (height, width, 1),
        [height, width, channels @ (1 | 3 | 4)] if image.size() > 0 => (height, width, channels),
        ref shape => {
            let wanted = "[height, width] or [height, width, 1, 3 or 4], with at least one pixel";
            return Err(fault!(Shape, "an image has shape {wanted}, not {shape:?}"));
        }
    };
    let levels = to_levels(image)?;
    if channels == 4 {
        return Ok(levels);
    }
    let levels: &[u8] = levels.elements();
    let expand = if channels == 1 { expand_grey } else { expand_rgb };
    NDArray::build(&[height, width, 4], DType::UInt8, |pixels: &mut [u32]| {
        let threads = parallel::threads_for(pixels.len() as u64 * 8);
        parallel::for_each_chunk(pixels, CHUNK_PIXELS, threads, |index, chunk| {
            expand(&levels[index * CHUNK_PIXELS * channels..][..chunk.len() * channels], chunk);
        });
        Ok(())
    })
}

/// Rounds to even and clamps. The cast of a float saturates, and sends NaN to 0.
fn to_levels(image: &NDArray) -> Result<NDArray> {
    if matches!(image.dtype(), DType::UInt8 | DType::Bool) {
        return image.contiguous_as(DType::UInt8, Order::C);
    }
    let mut fusion = Fusion::new();
    let input = fusion.input(image);
    let whole = if image.dtype().is_float() {
        let no_decimals = fusion.input(0);
        fusion.apply(Elementwise::Round, &[input, no_decimals], None)?
    } else {
        fusion.astype(input, DType::Float32)?
    };
    let levels = fusion.astype(whole, DType::UInt8)?;
    fusion.compute(levels, None)
}

fn expand_grey(levels: &[u8], pixels: &mut [u32]) {
    pixels.iter_mut().zip(levels).for_each(|(pixel, &level)| *pixel = (u32::from(level) * 0x01_01_01) | OPAQUE);
}

fn expand_rgb(levels: &[u8], pixels: &mut [u32]) {
    // Sixteen bytes are loaded for each four pixels, so the last few go one by one.
    let spread = u8x16::from_array([0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0]);
    let mut done = 0;
    while let Some(&bytes) = levels[3 * done..].first_chunk::<16>() {
        let four: u32x4 = bytemuck::cast(swizzle(u8x16::from_array(bytes), spread));
        pixels[done..done + 4].copy_from_slice(&(four | u32x4::splat(OPAQUE)).to_array());
        done += 4;
    }
    for (pixel, rgb) in pixels[done..].iter_mut().zip(levels[3 * done..].chunks_exact(3)) {
        *pixel = u32::from_le_bytes([rgb[0], rgb[1], rgb[2], 0xff]);
    }
}
