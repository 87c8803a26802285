//! Runs that nobody sees. A browser optimises WebAssembly only once it has been busy, so without
//! these a visitor's first edits and first long run would go at half the speed of later ones.

use warpscope_sim::config::{Config, File};
use warpscope_sim::finding::WarpId;
use warpscope_watch::StepTarget;

use crate::engine::Engine;
use crate::protocol::Request;

/// The threads of each run. The long run is for the simulator, and the others for the compiler.
const THREADS: [u32; 12] = [1 << 16, 256, 256, 256, 256, 256, 256, 256, 256, 256, 256, 256];

/// How far an idle simulator has got with its unseen runs.
#[derive(Default)]
pub struct WarmUp {
    engine: Engine,
    started_runs: usize,
}

impl WarmUp {
    /// Does a slice of it, and tells whether more is left.
    pub fn advance(&mut self) -> bool {
        if self.engine.advance() {
            return true;
        }
        self.engine.responses(None);

        let Some(&threads) = THREADS.get(self.started_runs) else {
            self.cancel();
            return false;
        };
        self.started_runs += 1;
        self.engine.handle(Request::Run {
            id: 0,
            files: vec![File::main(&source(threads))],
            configs: vec![Config::default()],
            watch: WarpId::default(),
            at: StepTarget::Step(0),
            form: None,
        });
        true
    }

    pub fn cancel(&mut self) {
        *self = Self { engine: Engine::default(), started_runs: THREADS.len() };
    }
}

fn source(threads: u32) -> String {
    format!("const int N = {threads};\n{}", include_str!("warm_up.cu"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn its_long_run_is_sampled_and_finds_nothing() {
        let report = warpscope_sim::run(&source(THREADS[0]), Config::default().settings());
        assert_eq!((report.exit_code, report.findings), (Some(0), vec![]));
        assert!(report.launches.iter().all(|launch| launch.sampled_sms.is_some()));
    }

    #[test]
    fn it_ends_after_all_its_runs() {
        let mut warm_up = WarmUp::default();
        let mut slices = 0;
        while warm_up.advance() {
            slices += 1;
        }
        assert!(slices > 2 * THREADS.len());
        assert!(!warm_up.advance());
    }
}
