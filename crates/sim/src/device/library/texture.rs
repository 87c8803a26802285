//! What a texture unit does: it turns coordinates into texels, and those into values.

use warpscope_lang::ops::narrow_float::NarrowFloat;

use crate::memory::{Heap, Pointer};

/// The words of `__Texture` in `textures.cuh`.
const WORDS: usize = 18;
/// The hardware's weights have 8 bits after the point.
const WEIGHT_STEPS: i64 = 256;

/// What a coordinate outside the texture stands for.
#[derive(Clone, Copy, PartialEq)]
enum AddressMode {
    Wrap,
    Clamp,
    Mirror,
    Border,
}

/// How the bits of a channel are read.
#[derive(Clone, Copy, PartialEq)]
enum ChannelKind {
    Signed,
    Unsigned,
    Float,
}

/// A texture object, decoded from the memory that its handle points to.
pub struct Texture {
    texels: Pointer,
    size: [u32; 2],
    pitch: u32,
    channels: u32,
    channel_bytes: u32,
    kind: ChannelKind,
    address_modes: [AddressMode; 2],
    is_filtered: bool,
    /// Whether integers are read as a share of their largest value.
    gives_fractions: bool,
    has_unit_coordinates: bool,
    /// Whether the texture is plain memory that is read by index.
    is_fetched: bool,
    border: [u32; 4],
}

impl Texture {
    /// Gives `None` unless the handle is one that `cudaCreateTextureObject` has made.
    pub fn of(handle: Pointer, heap: &Heap) -> Option<Self> {
        let buffer = &heap.object(handle)?.buffer;
        if handle.offset() != 0 || buffer.size() as usize != 4 * WORDS {
            return None;
        }
        let words: [u32; WORDS] =
            std::array::from_fn(|word| buffer.value(4 * word as u32, 4).unwrap_or(0) as u32);
        let [
            _,
            _,
            width,
            height,
            pitch,
            channels,
            channel_bytes,
            kind,
            mode_x,
            mode_y,
            flags @ ..,
            red,
            green,
            blue,
            alpha,
        ] = words;
        let [is_filtered, gives_fractions, has_unit_coordinates, is_fetched] =
            flags.map(|flag| flag != 0);
        let address_mode = |mode: u32| match mode {
            _ if is_fetched => AddressMode::Border,
            0 if has_unit_coordinates => AddressMode::Wrap,
            2 if has_unit_coordinates => AddressMode::Mirror,
            3 => AddressMode::Border,
            _ => AddressMode::Clamp,
        };
        let kind = match kind {
            0 => ChannelKind::Signed,
            1 => ChannelKind::Unsigned,
            2 => ChannelKind::Float,
            _ => return None,
        };

        let is_sound =
            width > 0 && height > 0 && channels <= 4 && matches!(channel_bytes, 1 | 2 | 4);
        is_sound.then_some(Self {
            texels: Pointer::of_words(&words),
            size: [width, height],
            pitch,
            channels,
            channel_bytes,
            kind,
            address_modes: [mode_x, mode_y].map(address_mode),
            is_filtered,
            gives_fractions,
            has_unit_coordinates,
            is_fetched,
            border: if is_fetched { [0; 4] } else { [red, green, blue, alpha] },
        })
    }

    /// The address of the texel that some coordinates are in, or of the nearest at the edge.
    pub fn nearest(&self, coordinates: [u32; 2]) -> Pointer {
        self.address([0, 1].map(|axis| {
            let index = self.position(coordinates, axis).floor() as i64;
            self.within(index, axis).unwrap_or(index.clamp(0, i64::from(self.size[axis]) - 1))
        }))
    }

    /// The bits of each channel.
    pub fn sample(&self, coordinates: [u32; 2], heap: &Heap) -> [u32; 4] {
        let position = [0, 1].map(|axis| self.position(coordinates, axis));
        if !self.is_filtered {
            return self.texel(position.map(|along| along.floor() as i64), heap);
        }

        // A texel's value is that at its centre.
        let steps =
            position.map(|along| ((along - 0.5) * WEIGHT_STEPS as f64 + 0.5).floor() as i64);
        let [x, y] = steps.map(|steps| steps.div_euclid(WEIGHT_STEPS));
        let [right, below] = steps.map(|steps| steps.rem_euclid(WEIGHT_STEPS));
        let both = (right * below + WEIGHT_STEPS / 2) / WEIGHT_STEPS;
        let corners = [
            ([x, y], WEIGHT_STEPS - right - below + both),
            ([x + 1, y], right - both),
            ([x, y + 1], below - both),
            ([x + 1, y + 1], both),
        ];
        let mut sums = [0.0; 4];
        for (corner, weight) in corners.into_iter().filter(|&(_, weight)| weight != 0) {
            for (sum, channel) in sums.iter_mut().zip(self.texel(corner, heap)) {
                *sum += f64::from(f32::from_bits(channel)) * weight as f64 / WEIGHT_STEPS as f64;
            }
        }

        // Fractions are mixed as integers of 16 bits.
        let steps =
            f64::from(if self.kind == ChannelKind::Signed { i16::MAX as u16 } else { u16::MAX });
        let rounded =
            |sum: f64| if self.gives_fractions { (sum * steps).round() / steps } else { sum };
        sums.map(|sum| (rounded(sum) as f32).to_bits())
    }

    /// A coordinate in texels.
    fn position(&self, coordinates: [u32; 2], axis: usize) -> f64 {
        const FARTHEST: f64 = 1e12;
        if self.is_fetched {
            return (coordinates[axis] as i32).into();
        }
        let scale = if self.has_unit_coordinates { self.size[axis] } else { 1 };
        (f64::from(f32::from_bits(coordinates[axis])) * f64::from(scale)).clamp(-FARTHEST, FARTHEST)
    }

    /// The texel that an index stands for along one axis. `None` in the border.
    fn within(&self, index: i64, axis: usize) -> Option<i64> {
        let size = i64::from(self.size[axis]);
        match self.address_modes[axis] {
            AddressMode::Wrap => Some(index.rem_euclid(size)),
            AddressMode::Clamp => Some(index.clamp(0, size - 1)),
            AddressMode::Mirror => {
                let in_period = index.rem_euclid(2 * size);
                Some(in_period.min(2 * size - 1 - in_period))
            }
            AddressMode::Border => (0..size).contains(&index).then_some(index),
        }
    }

    fn address(&self, [x, y]: [i64; 2]) -> Pointer {
        let along_row = x * i64::from(self.channels * self.channel_bytes);
        self.texels.plus(y.saturating_mul(self.pitch.into()).saturating_add(along_row))
    }

    fn texel(&self, [x, y]: [i64; 2], heap: &Heap) -> [u32; 4] {
        let x = self.within(x, 0);
        let y = self.within(y, 1);
        let Some((x, y)) = x.zip(y) else { return self.border };
        let address = self.address([x, y]);
        let bytes = u64::from(self.channels * self.channel_bytes);
        let object =
            heap.object(address).filter(|object| object.check_range(address, bytes).is_ok());
        let mut channels = [0; 4];
        for channel in 0..self.channels {
            let offset = address.offset() as u32 + channel * self.channel_bytes;
            let bits = object.and_then(|object| object.buffer.value(offset, self.channel_bytes));
            channels[channel as usize] = self.widened(bits.unwrap_or(0) as u32);
        }
        channels
    }

    /// A channel's bits as the 32-bit value that a kernel gets.
    fn widened(&self, bits: u32) -> u32 {
        let unused = 32 - 8 * self.channel_bytes;
        let (number, largest) = match self.kind {
            ChannelKind::Float if unused > 0 => return NarrowFloat::HALF.value(bits).to_bits(),
            ChannelKind::Float => return bits,
            ChannelKind::Signed => ((bits << unused) as i32 >> unused, i32::MAX >> unused),
            ChannelKind::Unsigned => (bits as i32, (u32::MAX >> unused) as i32),
        };
        if self.gives_fractions {
            (number as f32 / largest as f32).max(-1.0).to_bits()
        } else {
            number as u32
        }
    }
}
