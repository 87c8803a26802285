//! Helpers that the test files share.
#![allow(dead_code, reason = "each test file uses some of them")]

use std::path::{Path, PathBuf};

use warpscope_sim::Settings;
use warpscope_sim::finding::FindingKind;
use warpscope_sim::gpu::Preset;
use warpscope_sim::report::Report;

/// A `.cu` file of the repository.
pub struct TestProgram {
    pub path: PathBuf,
    pub source: String,
}

impl TestProgram {
    pub fn name(&self) -> &str {
        self.path.file_stem().unwrap().to_str().unwrap()
    }

    /// The file of the same name with another extension.
    pub fn answer(&self, extension: &str) -> String {
        std::fs::read_to_string(self.path.with_extension(extension)).unwrap()
    }

    pub fn run(&self, preset: Preset, seed: u64) -> Report {
        let report = warpscope_sim::run(&self.source, Settings { seed, ..Settings::new(preset) });
        assert_eq!(report.diagnostics, [], "{}", self.name());
        report
    }
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The `.cu` files in a folder of the repository.
pub fn programs(folder: &str) -> Vec<TestProgram> {
    let paths = std::fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "cu")).collect();
    paths.sort();
    assert!(!paths.is_empty(), "no programs in {folder}");
    paths
        .into_iter()
        .map(|path| TestProgram { source: std::fs::read_to_string(&path).unwrap(), path })
        .collect()
}

/// Runs a source that must compile on the default GPU.
#[track_caller]
pub fn run(source: &str) -> Report {
    run_on(Preset::H100, source)
}

#[track_caller]
pub fn run_on(preset: Preset, source: &str) -> Report {
    let report = warpscope_sim::run(source, Settings::new(preset));
    assert!(report.errors().is_empty(), "{:?}", report.diagnostics);
    report
}

pub fn kinds(report: &Report) -> Vec<FindingKind> {
    report.findings.iter().map(|finding| finding.kind).collect()
}

pub fn read(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap()
}
