//! Turns an array's shades and flags into colours.

use warpscope_watch::view::arrays::{
    ArrayPicture, EMPTY, HOLE, IN_USE, LATER, NEVER, ONCE, Palette, TO_BE_USED, USED, WRONG,
};

use crate::canvas::painter::{Painter, mix};

/// A colour's red, green and blue.
pub type Rgb = [u8; 3];

/// The scale of values runs from dark to light, so that it reads without colour too.
const HEAT: [Rgb; 6] =
    [[38, 30, 98], [54, 85, 160], [33, 145, 160], [70, 190, 130], [185, 220, 80], [253, 240, 150]];
const HUES: [Rgb; 7] = [
    [232, 140, 140],
    [226, 196, 116],
    [150, 208, 130],
    [116, 204, 204],
    [142, 160, 234],
    [214, 146, 218],
    [232, 140, 140],
];
/// How strongly what is still to come is drawn.
const FAINT: f64 = 0.42;

pub fn blend(from: Rgb, to: Rgb, share: f64) -> Rgb {
    std::array::from_fn(|index| mix(from[index].into(), to[index].into(), share) as u8)
}

fn along(stops: &[Rgb], shade: u8) -> Rgb {
    let position = f64::from(shade) / 255.0 * (stops.len() - 1) as f64;
    let index = (position as usize).min(stops.len() - 2);
    blend(stops[index], stops[index + 1], position - index as f64)
}

/// The colour of text on a background.
pub fn ink([red, green, blue]: Rgb) -> &'static str {
    let lightness = 0.3 * f64::from(red) + 0.59 * f64::from(green) + 0.11 * f64::from(blue);
    if lightness > 130.0 { "ink-dark" } else { "ink-light" }
}

/// The colours of one array's samples, in the current theme.
pub struct Colours<'a> {
    picture: &'a ArrayPicture,
    hides_future: bool,
    /// The colour of each of the 256 shades.
    pub table: Vec<Rgb>,
    pub nothing: Rgb,
    used: Rgb,
    wrong: Rgb,
}

impl<'a> Colours<'a> {
    pub fn new(picture: &'a ArrayPicture, hides_future: bool, painter: &mut Painter) -> Self {
        let track = painter.rgb("track");
        let strong = painter.rgb("border-strong");
        let wrong = painter.rgb("error");
        let once = painter.rgb("upload");
        let often = painter.rgb("path-2");
        let of_shade = |shade: u8| match picture.palette {
            Palette::Quiet => along(&[track, strong], shade),
            Palette::Heat => along(&HEAT, shade),
            Palette::Grey | Palette::Colour => [shade; 3],
            Palette::Hues => along(&HUES, shade),
            Palette::Writes if shade == NEVER => wrong,
            Palette::Writes if shade == ONCE => once,
            Palette::Writes => often,
        };
        Self {
            picture,
            hides_future,
            table: (0..=255).map(of_shade).collect(),
            nothing: painter.rgb("raised"),
            used: painter.rgb("path-1"),
            wrong,
        }
    }

    /// Whether a sample has nothing to show.
    pub fn is_blank(&self, sample: usize) -> bool {
        let flags = self.picture.flags[sample];
        flags & EMPTY != 0 || flags & LATER != 0 && self.hides_future
    }

    pub fn of(&self, sample: usize) -> Rgb {
        let shades = &self.picture.shades;
        let own = match self.picture.palette {
            Palette::Colour => std::array::from_fn(|channel| shades[3 * sample + channel]),
            _ => self.table[usize::from(shades[sample])],
        };
        self.with_flags(own, sample)
    }

    /// A colour as the sample has it before the block's use is laid over it.
    pub fn without_use(&self, own: Rgb, sample: usize) -> Rgb {
        match self.picture.flags[sample] {
            flags if flags & (WRONG | HOLE) != 0 => self.wrong,
            _ if self.is_blank(sample) => self.nothing,
            flags if flags & LATER != 0 => blend(self.nothing, own, FAINT),
            _ => own,
        }
    }

    pub fn with_flags(&self, own: Rgb, sample: usize) -> Rgb {
        let flags = self.picture.flags[sample];
        let base = self.without_use(own, sample);
        let tint = match flags {
            _ if flags & WRONG != 0 => return base,
            _ if flags & IN_USE != 0 => 0.9,
            _ if flags & USED != 0 => 0.48,
            _ if flags & TO_BE_USED != 0 && !self.hides_future => 0.2,
            _ => return base,
        };
        // Where the values are the picture, they must show through.
        let tint = if self.picture.palette == Palette::Quiet { tint } else { 0.62 * tint };
        blend(base, self.used, tint)
    }
}
