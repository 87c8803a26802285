//! A run that nobody sees. A browser optimises WebAssembly only once it has been busy, so without
//! this a visitor's first long run would go at half the speed of later ones.

use warpscope_sim::check::Checkers;
use warpscope_sim::config::File;
use warpscope_sim::gpu::Preset;
use warpscope_sim::{Machine, Settings, build_files};

const SLICE: u64 = 100_000;

/// How far an idle simulator has got with its unseen run.
#[derive(Default)]
pub enum WarmUp {
    #[default]
    Due,
    Running(Box<(Machine, Checkers)>),
    Done,
}

impl WarmUp {
    /// Does a slice of it, and tells whether more is left.
    pub fn advance(&mut self) -> bool {
        match self {
            Self::Due => *self = Self::start(),
            Self::Running(run) => {
                let (machine, checkers) = &mut **run;
                machine.run(SLICE, checkers);
                if machine.is_over() {
                    *self = Self::Done;
                }
            }
            Self::Done => {}
        }
        !matches!(self, Self::Done)
    }

    fn start() -> Self {
        let settings = Settings::new(Preset::H100);
        let files = [File::main(include_str!("warm_up.cu"))];
        let Ok(code) = build_files(&files, &settings) else { return Self::Done };
        let machine = Machine::new(code, settings);
        let checkers = Checkers::new(&machine);
        Self::Running(Box::new((machine, checkers)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn its_program_runs_to_its_end() {
        let report = warpscope_sim::run(include_str!("warm_up.cu"), Settings::new(Preset::H100));
        assert_eq!((report.exit_code, report.findings), (Some(0), vec![]));
        assert!(report.launches.iter().all(|launch| launch.sampled_sms.is_some()));
    }
}
