//! The values that options take.

use std::fmt::{Display, LowerExp};
use std::ops::RangeInclusive;

use voxcast::CellBox;
use voxcast::glam::{DVec3, UVec2};

/// The places that a scene has.
pub const COORDINATES: RangeInclusive<f64> = -(i32::MAX as f64)..=i32::MAX as f64;

/// Refuses any of `values` that lies outside `range`, or is no number.
pub fn check_range<T: Copy + PartialOrd + Display + LowerExp>(
    what: &str,
    values: impl IntoIterator<Item = T>,
    range: RangeInclusive<T>,
) -> anyhow::Result<()> {
    let Some(value) = values.into_iter().find(|value| !range.contains(value)) else { return Ok(()) };
    let value = Some(value.to_string()).filter(|digits| digits.len() <= 12).unwrap_or_else(|| format!("{value:e}"));
    anyhow::bail!("{what} is {value}, and must be from {} to {}", range.start(), range.end())
}

pub fn numbers(text: &str) -> Result<Vec<f64>, String> {
    text.split(',').map(|part| part.trim().parse().map_err(|_| format!("{part:?} is not a number"))).collect()
}

pub fn point(text: &str) -> Result<DVec3, String> {
    <[f64; 3]>::try_from(numbers(text)?).map(DVec3::from).map_err(|_| "write three numbers, such as 10,-4,2.5".into())
}

pub fn cell_box(text: &str) -> Result<CellBox, String> {
    let whole =
        |part: &str| part.trim().parse().map_err(|_| format!("{part:?} is not a whole number within ±{}", i32::MAX));
    match text.split(',').map(whole).collect::<Result<Vec<i32>, _>>()?[..] {
        [x0, y0, z0, x1, y1, z1] => Ok(CellBox::new([x0, y0, z0], [x1, y1, z1])),
        _ => Err("write two opposite cells, such as -8,0,-8,7,63,7".into()),
    }
}

pub fn size(text: &str) -> Result<UVec2, String> {
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    sides.map(UVec2::from).ok_or_else(|| "write the width and height in pixels, such as 1920x1080".into())
}

pub fn color(text: &str) -> Result<[u8; 3], String> {
    let digits = Some(text.trim_start_matches('#')).filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
    let value =
        digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()).ok_or("write six hex digits, such as 20242c")?;
    let [_, red, green, blue] = value.to_be_bytes();
    Ok([red, green, blue])
}

pub fn hour(text: &str) -> Result<f32, String> {
    let (hours, minutes) = text.split_once(':').unwrap_or((text, "0"));
    let parts = hours.parse::<f32>().ok().zip(minutes.parse::<u8>().ok().filter(|&minutes| minutes < 60));
    parts
        .map(|(hours, minutes)| hours + f32::from(minutes) / 60.0)
        .ok_or_else(|| "write an hour, such as 17.5 or 17:30".into())
}
