//! Gives each sample of an array its shade, in each of the colourings.

use warpscope_lang::types::Scalar;
use warpscope_sim::device::Launch;
use warpscope_sim::explain::grouped;
use warpscope_sim::format::general;
use warpscope_sim::memory::Buffer;

use super::survey::ArrayRecord;
use super::view::{ArrayWindow, EMPTY, LATER, NEVER, OFTEN, ONCE, Palette};
use crate::looks::Colouring;
use crate::variables::{number_kind, widened};

/// With more samples than this, none has room for a text.
const MOST_TEXTS: usize = 1200;
/// Values are shaded by their logarithm if half of them lie in this share of their range.
const CROWDED: f64 = 0.12;

/// The colours and texts of one array's samples.
pub struct Shading {
    pub palette: Palette,
    pub scale: Option<(String, String)>,
    pub zero: u8,
    pub shades: Vec<u8>,
    pub flags: Vec<u8>,
    pub texts: Vec<String>,
}

impl Shading {
    fn new(palette: Palette) -> Self {
        Self {
            palette,
            scale: None,
            zero: 0,
            shades: Vec::new(),
            flags: Vec::new(),
            texts: Vec::new(),
        }
    }
}

fn has_texts(window: &ArrayWindow) -> bool {
    window.step == 1 && window.area.size() as usize <= MOST_TEXTS
}

/// Turns values into shades.
struct ShadeScale {
    lowest: f64,
    highest: f64,
    is_logarithmic: bool,
}

impl ShadeScale {
    fn of(values: &[f64], starts_at_zero: bool) -> Self {
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let first = if starts_at_zero { 0.0 } else { finite().next().unwrap_or(0.0) };
        let lowest = finite().fold(first, f64::min);
        let highest = finite().fold(first, f64::max);
        let crowded = finite().filter(|value| value - lowest <= CROWDED * (highest - lowest));
        let are_most_small = highest > lowest && 2 * crowded.count() > finite().count();
        let is_logarithmic = !starts_at_zero && lowest >= 0.0 && are_most_small;
        Self { lowest, highest, is_logarithmic }
    }

    /// The scale for an image, which covers all of a byte or a fraction whatever the values are.
    fn for_image(self, scalar: Scalar) -> Self {
        let is_fraction = scalar.is_float() && self.lowest >= 0.0 && self.highest <= 1.0;
        let (lowest, highest) = match scalar {
            Scalar::UChar => (0.0, 255.0),
            _ if is_fraction => (0.0, 1.0),
            _ => (self.lowest, self.highest),
        };
        Self { lowest, highest, is_logarithmic: false }
    }

    fn shade(&self, value: f64) -> u8 {
        const STRETCH: f64 = 40.0;
        if self.highest == self.lowest {
            return if self.lowest == 0.0 { 0 } else { 128 };
        }
        let share = (value - self.lowest) / (self.highest - self.lowest);
        let share =
            if self.is_logarithmic { (STRETCH * share).ln_1p() / STRETCH.ln_1p() } else { share };
        (255.0 * share).round() as u8
    }

    fn ends(&self) -> (String, String) {
        let text = |value: f64| {
            let is_short_integer = value.fract() == 0.0 && value.abs() < 1e7;
            if is_short_integer { value.to_string() } else { general(value, 3, true) }
        };
        let suffix = if self.is_logarithmic { ", log" } else { "" };
        (text(self.lowest), text(self.highest) + suffix)
    }
}

/// Shades an array by its values. `now` is missing for shared memory whose block is not resident.
pub fn by_value(
    record: &ArrayRecord,
    window: &ArrayWindow,
    [now, at_end]: [Option<&Buffer>; 2],
    colouring: Colouring,
    bytes_are_images: bool,
) -> Shading {
    let array = &record.array;
    let is_bars = window.grid.rows == 1;
    let is_image = !is_bars && !window.grid.is_wrapped && array.scalar == Scalar::UChar;
    let palette = match colouring {
        Colouring::Value | Colouring::Image if window.grid.channels >= 3 => Palette::Colour,
        Colouring::Image => Palette::Grey,
        Colouring::Value if is_image && bytes_are_images => Palette::Grey,
        Colouring::Value if record.is_written() => Palette::Heat,
        _ => Palette::Quiet,
    };
    let channels = if palette == Palette::Colour { 3 } else { 1 };

    let mut shading = Shading::new(palette);
    let mut values = Vec::new();
    let mut final_values = Vec::new();
    let number = number_kind(array.scalar);
    let value = |bits: u64| number.value(widened(bits, array.scalar));
    for first in window.cells() {
        let bits = |buffer: Option<&Buffer>, cell| {
            array.bits(buffer.filter(|_| cell < array.length)?, cell)
        };
        let current = bits(now, first);
        let last = if record.written.contains(first) { bits(at_end, first) } else { None };
        // Zero is what an output is cleared to, and so it hides nothing.
        let is_to_come = last.is_some() && current.unwrap_or(0) == 0 && current != last;
        let source = if is_to_come { at_end } else { now };

        shading.flags.push(match current {
            _ if is_to_come => LATER,
            None => EMPTY,
            Some(_) => 0,
        });
        values.extend(
            (first..first + channels).map(|cell| bits(source, cell).map_or(f64::NAN, value)),
        );
        final_values.extend(last.map(value));
        if has_texts(window) {
            let text = |cell| bits(now, cell).map_or(String::new(), |bits| array.short_text(bits));
            shading.texts.push((first..first + channels).map(text).collect::<Vec<_>>().join("\n"));
        }
    }

    // The scale covers the launch's results too, so that it holds still while they come in.
    final_values.extend(&values);
    let mut scale = ShadeScale::of(&final_values, is_bars);
    if matches!(palette, Palette::Grey | Palette::Colour) {
        scale = scale.for_image(array.scalar);
    }
    shading.shades = values.iter().map(|&value| scale.shade(value)).collect();
    shading.zero = scale.shade(0.0);
    shading.scale = Some(scale.ends()).filter(|_| palette != Palette::Colour);
    shading
}

/// Shades an array by its marks at the moment on show, and at the launch's end.
pub fn by_mark(
    window: &ArrayWindow,
    [now, at_end]: [Vec<u32>; 2],
    colouring: Colouring,
    launch: &Launch,
) -> Shading {
    let highest = match colouring {
        Colouring::Reads => at_end.iter().copied().max().unwrap_or(0),
        _ => launch.threads_per_block(),
    };
    let mut shading =
        Shading::new(if colouring == Colouring::Block { Palette::Hues } else { Palette::Heat });
    shading.scale = match colouring {
        Colouring::Reads => Some(("0".into(), grouped(highest.into()))),
        Colouring::Thread => Some(("thread 0".into(), (highest - 1).to_string())),
        _ => None,
    };
    for (now, at_end) in now.into_iter().zip(at_end) {
        let (mark, flag) = match (now, at_end) {
            (0, 0) => (1, EMPTY),
            (0, later) => (later, LATER),
            (now, _) => (now, 0),
        };
        let number = u64::from(mark - 1);
        shading.flags.push(flag);
        shading.shades.push(match colouring {
            Colouring::Block => hue(launch.grid.coordinates(number)),
            Colouring::Reads => (255 * u64::from(mark) / u64::from(highest.max(1))).min(255) as u8,
            _ => (255 * number / u64::from(highest.max(2) - 1)) as u8,
        });
        if has_texts(window) {
            shading.texts.push(match colouring {
                _ if flag != 0 => String::new(),
                Colouring::Reads => mark.to_string(),
                _ => number.to_string(),
            });
        }
    }
    shading
}

/// Neighbours along any axis get hues that are far apart.
fn hue([x, y, z]: [u32; 3]) -> u8 {
    x.wrapping_mul(37).wrapping_add(y.wrapping_mul(97)).wrapping_add(z.wrapping_mul(151)) as u8
}

/// Shades an array by how often it is written. A sample shows the worst of its cells, so that one
/// missing cell in millions is still seen.
pub fn by_writes(record: &ArrayRecord, window: &ArrayWindow) -> Shading {
    let ArrayWindow { grid, area, step } = *window;
    let mut shading = Shading::new(Palette::Writes);
    for first in window.cells() {
        let (column, top) = grid.place_of(first);
        let right = (column + step).min(area.left + area.width);
        let rows = top..(top + step).min(area.top + area.height);
        let stretches = rows.map(|row| {
            grid.cell_at(column, row)..grid.cell_at(right, row).min(record.array.length)
        });
        let shade = if stretches.clone().any(|cells| record.written.find(cells, false).is_some()) {
            NEVER
        } else if stretches.clone().any(|cells| record.rewritten.find(cells, true).is_some()) {
            OFTEN
        } else {
            ONCE
        };
        shading.shades.push(shade);
        shading.flags.push(if first < record.array.length { 0 } else { EMPTY });
    }
    shading
}

/// The lowest and the highest of some marks that are not zero.
pub fn range_of(marks: &[u32]) -> Option<(u32, u32)> {
    let marks = marks.iter().copied().filter(|&mark| mark > 0);
    Some((marks.clone().min()?, marks.max()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scale_is_logarithmic_only_if_a_few_values_dwarf_the_rest() {
        assert!(ShadeScale::of(&[1.0, 2.0, 3.0, 9000.0], false).is_logarithmic);
        assert!(!ShadeScale::of(&[1.0, 2.0, 3.0, 4.0], false).is_logarithmic);
        assert!(!ShadeScale::of(&[1.0; 4], false).is_logarithmic);
    }
}
