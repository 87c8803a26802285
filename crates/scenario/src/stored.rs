//! The stored form of a scenario. It has types of its own, because it must never change: what a
//! released version wrote has to open in every later one. Add a version instead.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use warpscope_sim::config::{Config, File, Hold, Knob, Regroup};
use warpscope_sim::finding::WarpId;
use warpscope_watch::Anchor;

use crate::{Error, Scenario};

pub const VERSION: u32 = 1;

const KNOBS: [(&str, Knob); 5] = [
    ("sms", Knob::Sms),
    ("warps", Knob::WarpsPerSm),
    ("blocks", Knob::BlocksPerSm),
    ("latency", Knob::GlobalLatency),
    ("registers", Knob::Registers),
];

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Launch, block and warp.
type Warp = (u32, u64, u32);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Version1 {
    /// Names and texts.
    files: Vec<(String, String)>,
    run: Run,
    #[serde(skip_serializing_if = "is_default")]
    compare: Option<Run>,
    view: String,
    #[serde(skip_serializing_if = "is_default")]
    watch: Warp,
    #[serde(skip_serializing_if = "is_default")]
    lane: Option<u32>,
    /// Line, occurrence, and steps into a barrier.
    #[serde(skip_serializing_if = "is_default")]
    at: Option<(u32, u32, u32)>,
    #[serde(skip_serializing_if = "is_default")]
    note: String,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Run {
    gpu: String,
    #[serde(skip_serializing_if = "is_default")]
    seed: u64,
    #[serde(skip_serializing_if = "is_default")]
    edits: BTreeMap<String, u32>,
    /// Line and block size.
    #[serde(skip_serializing_if = "is_default")]
    regroup: Option<(u32, u32)>,
    /// Warp, line and occurrence.
    #[serde(skip_serializing_if = "is_default")]
    holds: Vec<(Warp, u32, u32)>,
}

pub fn check_version(version: u32) -> Result<(), Error> {
    match version {
        0 => Err(Error::Damaged),
        1..=VERSION => Ok(()),
        _ => Err(Error::Newer),
    }
}

pub fn write(scenario: &Scenario) -> String {
    let stored = Version1 {
        files: scenario.files.iter().map(|file| (file.name.clone(), file.text.clone())).collect(),
        run: write_run(&scenario.config),
        compare: scenario.compare.as_ref().map(write_run),
        view: scenario.view.to_string(),
        watch: write_warp(scenario.watch),
        lane: scenario.lane,
        at: scenario.moment.map(|at| (at.line, at.occurrence, at.extra)),
        note: scenario.note.clone(),
    };
    serde_json::to_string(&stored).unwrap_or_default()
}

pub fn read(version: u32, json: &str) -> Result<Scenario, Error> {
    const MAX_FILES: usize = 1000;
    check_version(version)?;
    let stored: Version1 = serde_json::from_str(json).or(Err(Error::Damaged))?;
    if !(1..=MAX_FILES).contains(&stored.files.len()) {
        return Err(Error::Damaged);
    }
    Ok(Scenario {
        files: stored.files.into_iter().map(|(name, text)| File { name, text }).collect(),
        config: read_run(stored.run)?,
        compare: stored.compare.map(read_run).transpose()?,
        view: stored.view.parse().unwrap_or_default(),
        watch: read_warp(stored.watch),
        lane: stored.lane.filter(|&lane| lane < 32),
        moment: stored.at.map(|(line, occurrence, extra)| Anchor { line, occurrence, extra }),
        note: stored.note,
    })
}

fn write_warp(WarpId { launch, block, warp }: WarpId) -> Warp {
    (launch, block, warp)
}

fn read_warp((launch, block, warp): Warp) -> WarpId {
    WarpId { launch, block, warp }
}

fn write_run(config: &Config) -> Run {
    let edit = |&(name, knob): &(&str, Knob)| {
        Some((name.to_string(), config.edits.iter().find(|edit| edit.0 == knob)?.1))
    };
    Run {
        gpu: config.preset.to_string(),
        seed: config.seed,
        edits: KNOBS.iter().filter_map(edit).collect(),
        regroup: config.regroup.map(|it| (it.line, it.threads)),
        holds: config
            .holds
            .iter()
            .map(|hold| (write_warp(hold.warp), hold.line, hold.occurrence))
            .collect(),
    }
}

fn read_run(run: Run) -> Result<Config, Error> {
    Ok(Config {
        // A GPU that we do not know was added after this version.
        preset: run.gpu.parse().or(Err(Error::Newer))?,
        seed: run.seed,
        edits: KNOBS
            .iter()
            .filter_map(|&(name, knob)| Some((knob, *run.edits.get(name)?)))
            .collect(),
        regroup: run.regroup.map(|(line, threads)| Regroup { line, threads }),
        holds: run
            .holds
            .into_iter()
            .map(|(warp, line, occurrence)| Hold { warp: read_warp(warp), line, occurrence })
            .collect(),
    })
}
