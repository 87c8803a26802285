//! Looks for a smaller size of a program that is too large, while its run goes on.

use warpscope_scenario::launch::ProgramFiles;
use warpscope_scenario::scale_down::{ScaledDown, SizeSearch};
use warpscope_sim::{Machine, Settings, build_files};

/// A run is too long to wait for once it has this much time left, or has done this much work.
const LONG_SECONDS: f64 = 20.0;
const LONG_WORK: u64 = 2_500_000_000;

/// How far the search for a smaller size has got.
#[derive(Default)]
pub enum SizeSearchState {
    #[default]
    NotWanted,
    Searching {
        search: Box<SizeSearch>,
        settings: Box<Settings>,
    },
    Done,
}

impl SizeSearchState {
    pub fn is_wanted(machine: &Machine, seconds_left: Option<f64>) -> bool {
        seconds_left.is_some_and(|seconds| seconds >= LONG_SECONDS) || machine.work >= LONG_WORK
    }

    /// There is one search for each run. A launch form has its own field for the size.
    pub fn start(&mut self, program: &ProgramFiles, machine: &Machine) {
        if matches!(self, Self::NotWanted) && !program.has_added_main() {
            let settings = Settings::clone(&machine.settings);
            let search = SizeSearch::new(&program.files[0].text, settings.clone());
            *self = Self::Searching { search: search.into(), settings: settings.into() };
        }
    }

    pub fn is_searching(&self) -> bool {
        matches!(self, Self::Searching { .. })
    }

    /// Gives the result once, if there is one.
    pub fn advance(&mut self, work: u64, program: &ProgramFiles) -> Option<ScaledDown> {
        let Self::Searching { search, settings } = self else { return None };
        let build = |text: &str| {
            let mut files = program.files.clone();
            files[0].text = text.into();
            build_files(&files, settings).ok()
        };
        let result = search.advance(work, &build)?;
        *self = Self::Done;
        result
    }
}
