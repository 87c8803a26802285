//! What a person chooses for a run, as plain data. It is checked on its way into [`Settings`].

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Settings;
use crate::device::Dim3;
use crate::finding::WarpId;
use crate::gpu::Preset;
use crate::input::ProgramInput;

/// One source file of a program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub text: String,
}

impl File {
    pub fn main(text: &str) -> Self {
        Self { name: "main.cu".into(), text: text.into() }
    }

    /// Whether the file is a part of the program even if nothing includes it.
    pub fn is_compiled(&self) -> bool {
        let extension = self.name.rsplit_once('.').map_or("", |(_, extension)| extension);
        ["cu", "cpp", "cc", "c"].iter().any(|known| known.eq_ignore_ascii_case(extension))
    }
}

/// The GPU, the schedule and the input that a run is to have.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Config {
    pub preset: Preset,
    pub seed: u64,
    /// Departures from the preset, at most one for each knob.
    pub edits: Vec<(Knob, u32)>,
    pub regroup: Option<Regroup>,
    pub holds: Vec<Hold>,
    pub input: ProgramInput,
}

/// Stops a warp before the `occurrence`th statement it begins on `line`, counted from zero, until
/// nothing else can run. This lets a learner cause a race by hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hold {
    pub warp: WarpId,
    pub line: u32,
    pub occurrence: u32,
}

/// A number of the simulated GPU that can be changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::VariantArray)]
pub enum Knob {
    Sms,
    WarpsPerSm,
    BlocksPerSm,
    GlobalLatency,
    /// The registers per thread. Zero leaves the choice to the compiler.
    Registers,
}

impl Knob {
    pub fn range(self) -> RangeInclusive<u32> {
        match self {
            Self::Sms => 1..=256,
            Self::WarpsPerSm => 1..=64,
            Self::BlocksPerSm => 1..=32,
            Self::GlobalLatency => 1..=5000,
            Self::Registers => 0..=255,
        }
    }

    fn get(self, settings: &Settings) -> u32 {
        match self {
            Self::Sms => settings.gpu.sms,
            Self::WarpsPerSm => settings.gpu.warps_per_sm,
            Self::BlocksPerSm => settings.gpu.blocks_per_sm,
            Self::GlobalLatency => settings.gpu.global_latency,
            Self::Registers => settings.registers.unwrap_or(0),
        }
    }

    fn set(self, settings: &mut Settings, value: u32) {
        let value = value.clamp(*self.range().start(), *self.range().end());
        match self {
            Self::Sms => settings.gpu.sms = value,
            Self::WarpsPerSm => settings.gpu.warps_per_sm = value,
            Self::BlocksPerSm => settings.gpu.blocks_per_sm = value,
            Self::GlobalLatency => settings.gpu.global_latency = value,
            Self::Registers => settings.registers = Some(value).filter(|&registers| registers > 0),
        }
    }
}

/// The same threads in blocks of another size, for the launches on one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Regroup {
    pub line: u32,
    pub threads: u32,
}

impl Regroup {
    /// The dynamic shared bytes of a new block. If the old block had a whole number of bytes for
    /// each thread, the new one has as many for each.
    pub fn scale(self, shared_bytes: u32, block: Dim3) -> u32 {
        let threads = block.0[0].max(1);
        if shared_bytes.is_multiple_of(threads) {
            (shared_bytes / threads).saturating_mul(self.threads)
        } else {
            shared_bytes
        }
    }

    /// The new grid and block, if the launch is one-dimensional and divides evenly.
    pub fn apply(self, grid: Dim3, block: Dim3) -> Option<(Dim3, Dim3)> {
        let [blocks, 1, 1] = grid.0 else { return None };
        let [threads, 1, 1] = block.0 else { return None };
        let all_threads = u64::from(blocks) * u64::from(threads);
        let blocks = u32::try_from(all_threads.checked_div(self.threads.into())?).ok()?;
        all_threads
            .is_multiple_of(self.threads.into())
            .then_some((Dim3([blocks, 1, 1]), Dim3([self.threads, 1, 1])))
    }
}

impl Config {
    pub fn settings(&self) -> Settings {
        let mut settings = Settings {
            seed: self.seed,
            regroup: self.regroup,
            holds: self.holds.clone(),
            standard_input: self.input.standard_input.clone(),
            files: self.input.files.clone(),
            ..Settings::new(self.preset)
        };
        settings.arguments.extend(self.input.split_arguments().unwrap_or_default());
        for &(knob, value) in &self.edits {
            knob.set(&mut settings, value);
        }
        settings
    }

    pub fn get(&self, knob: Knob) -> u32 {
        knob.get(&self.settings())
    }

    pub fn with(&self, knob: Knob, value: u32) -> Self {
        let mut edited = self.clone();
        edited.edits.retain(|&(edited_knob, _)| edited_knob != knob);
        if edited.get(knob) != value {
            edited.edits.push((knob, value));
        }
        edited
    }
}
