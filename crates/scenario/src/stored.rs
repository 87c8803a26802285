//! The stored form of a scenario. It has types of its own, because it must never change: what a
//! released version wrote has to open in every later one. Add a version instead.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use warpscope_lang::assist::{FormArgument, LaunchForm};
use warpscope_sim::config::{Config, File, Hold, Knob, Regroup};
use warpscope_sim::finding::WarpId;
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::input::{DataFile, ProgramInput};
use warpscope_watch::{Anchor, ArrayShape, Cell, Looks};

use crate::progress::LessonProgress;
use crate::{LessonVisit, OpenError, Scenario};

const NEWEST_VERSION: u32 = 2;

/// Only this much of a program's data is kept, since more would crowd drafts out of storage.
const MOST_KEPT_BYTES: usize = 256 << 10;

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

/// Each file's name and text.
type Files = Vec<(String, String)>;
/// A warp's launch, block and number.
type StoredWarp = (u32, u64, u32);

/// A scenario as JSON has it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    files: Files,
    run: StoredRun,
    #[serde(skip_serializing_if = "is_default")]
    compare: Option<StoredRun>,
    view: String,
    #[serde(skip_serializing_if = "is_default")]
    watch: StoredWarp,
    #[serde(skip_serializing_if = "is_default")]
    lane: Option<u32>,
    /// Line, occurrence, and steps into a barrier.
    #[serde(skip_serializing_if = "is_default")]
    at: Option<(u32, u32, u32)>,
    #[serde(skip_serializing_if = "is_default")]
    note: String,
    /// A scenario that has none of this is written as version 1.
    #[serde(skip_serializing_if = "is_default")]
    more: AddedInVersion2,
}

/// The fields that version 1 lacks.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct AddedInVersion2 {
    #[serde(skip_serializing_if = "is_default")]
    file: usize,
    #[serde(skip_serializing_if = "is_default")]
    form: Option<StoredForm>,
    #[serde(skip_serializing_if = "is_default")]
    beyond: u32,
    #[serde(skip_serializing_if = "is_default")]
    cycle: Option<u64>,
    /// The lesson's files, and the progress in its own stored form.
    #[serde(skip_serializing_if = "is_default")]
    lesson: Option<(Files, String)>,
    /// Arguments, standard input, and files in base64url.
    #[serde(skip_serializing_if = "is_default")]
    input: (String, String, Files),
    #[serde(skip_serializing_if = "is_default")]
    looks: Option<StoredLooks>,
}

/// The choices of the Data and Flow views.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct StoredLooks {
    colour: String,
    array: Option<String>,
    /// Array and index.
    cell: Option<(String, u32)>,
    zoom: u8,
    /// Array, columns and channels.
    shapes: Vec<(String, u32, u32)>,
    rows: String,
    row: Option<u32>,
}

/// A launch form: kernel, template arguments, shared bytes, blocks, threads, and the arguments.
type StoredForm = (String, Option<String>, Option<String>, String, String, Vec<StoredArgument>);
/// An argument's name, type, length and value.
type StoredArgument = (String, String, Option<String>, String);

/// The GPU and the schedule of one run.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct StoredRun {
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
    holds: Vec<(StoredWarp, u32, u32)>,
}

pub fn check_version(version: u32) -> Result<(), OpenError> {
    match version {
        0 => Err(OpenError::Damaged),
        1..=NEWEST_VERSION => Ok(()),
        _ => Err(OpenError::Newer),
    }
}

/// The oldest version that can hold the scenario, and its JSON.
pub fn write(scenario: &Scenario) -> (u32, String) {
    let stored = Stored {
        files: write_files(&scenario.files),
        run: write_run(&scenario.config),
        compare: scenario.compare.as_ref().map(write_run),
        view: scenario.view.to_string(),
        watch: write_warp(scenario.watch),
        lane: scenario.lane,
        at: scenario.moment.map(|at| (at.line, at.occurrence, at.extra)),
        note: scenario.note.clone(),
        more: AddedInVersion2 {
            file: scenario.open_file,
            form: scenario.form.clone().map(write_form),
            beyond: scenario.steps_beyond,
            cycle: scenario.cycle,
            lesson: scenario.lesson.as_ref().map(write_visit),
            input: write_input(&scenario.config.input),
            looks: write_looks(&scenario.looks),
        },
    };
    let version = if is_default(&stored.more) { 1 } else { 2 };
    (version, serde_json::to_string(&stored).unwrap_or_default())
}

pub fn read(version: u32, json: &str) -> Result<Scenario, OpenError> {
    const MAX_FILES: usize = 1000;
    check_version(version)?;
    let stored: Stored = serde_json::from_str(json).or(Err(OpenError::Damaged))?;
    if !(1..=MAX_FILES).contains(&stored.files.len()) {
        return Err(OpenError::Damaged);
    }
    Ok(Scenario {
        open_file: stored.more.file.min(stored.files.len() - 1),
        form: stored.more.form.map(read_form),
        steps_beyond: stored.more.beyond,
        looks: stored.more.looks.map(read_looks).unwrap_or_default(),
        cycle: stored.more.cycle,
        lesson: stored.more.lesson.map(read_visit).transpose()?,
        files: read_files(stored.files),
        config: Config { input: read_input(stored.more.input)?, ..read_run(stored.run)? },
        compare: stored.compare.map(read_run).transpose()?,
        view: stored.view.parse().unwrap_or_default(),
        watch: read_warp(stored.watch),
        lane: stored.lane.filter(|&lane| (lane as usize) < WARP_SIZE),
        moment: stored.at.map(|(line, occurrence, extra)| Anchor { line, occurrence, extra }),
        note: stored.note,
    })
}

fn write_files(files: &[File]) -> Files {
    files.iter().map(|file| (file.name.clone(), file.text.clone())).collect()
}

fn read_files(files: Files) -> Vec<File> {
    files.into_iter().map(|(name, text)| File { name, text }).collect()
}

/// Those of a program's files that links and drafts have room for.
pub fn kept_files(files: &[DataFile]) -> Vec<&DataFile> {
    let mut room = MOST_KEPT_BYTES;
    let mut kept = Vec::new();
    for file in files {
        if let Some(left) = room.checked_sub(file.bytes.len()) {
            room = left;
            kept.push(file);
        }
    }
    kept
}

fn write_input(input: &ProgramInput) -> (String, String, Files) {
    let encode = |file: &DataFile| (file.name.clone(), URL_SAFE_NO_PAD.encode(&*file.bytes));
    let files = kept_files(&input.files).into_iter().map(encode).collect();
    (input.arguments.clone(), input.standard_input.clone(), files)
}

fn read_input(
    (arguments, standard_input, files): (String, String, Files),
) -> Result<ProgramInput, OpenError> {
    let decode = |(name, text)| {
        let bytes = URL_SAFE_NO_PAD.decode(text).or(Err(OpenError::Damaged))?;
        Ok(DataFile { name, bytes: bytes.into() })
    };
    let files = files.into_iter().map(decode).collect::<Result<_, _>>()?;
    Ok(ProgramInput { arguments, standard_input, files })
}

fn write_visit(visit: &LessonVisit) -> (Files, String) {
    (write_files(&visit.files), visit.progress.write())
}

fn read_visit((files, progress): (Files, String)) -> Result<LessonVisit, OpenError> {
    let progress = LessonProgress::read(&progress).ok_or(OpenError::Damaged)?;
    Ok(LessonVisit { files: read_files(files), progress })
}

fn write_looks(looks: &Looks) -> Option<StoredLooks> {
    let looks = Some(Looks { wrong: None, ..looks.clone() }).filter(|looks| !is_default(looks))?;
    let shape = |ArrayShape { array, columns, channels }| (array, columns, channels);
    Some(StoredLooks {
        colour: looks.colouring.to_string(),
        array: looks.array,
        cell: looks.cell.map(|Cell { array, index }| (array, index)),
        zoom: looks.zoom,
        shapes: looks.shapes.into_iter().map(shape).collect(),
        rows: looks.flow_rows.to_string(),
        row: looks.flow_row,
    })
}

fn read_looks(stored: StoredLooks) -> Looks {
    let shape = |(array, columns, channels)| ArrayShape { array, columns, channels };
    Looks {
        colouring: stored.colour.parse().unwrap_or_default(),
        array: stored.array,
        cell: stored.cell.map(|(array, index)| Cell { array, index }),
        zoom: stored.zoom,
        shapes: stored.shapes.into_iter().map(shape).collect(),
        flow_rows: stored.rows.parse().unwrap_or_default(),
        flow_row: stored.row,
        wrong: None,
    }
}

fn write_form(form: LaunchForm) -> StoredForm {
    let write = |FormArgument { name, ty, length, value, .. }| (name, ty, length, value);
    let arguments = form.arguments.into_iter().map(write).collect();
    (form.kernel, form.template, form.shared_bytes, form.blocks, form.threads, arguments)
}

/// Reads a launch form. What is left out here is worked out from the source again.
fn read_form(
    (kernel, template, shared_bytes, blocks, threads, arguments): StoredForm,
) -> LaunchForm {
    let read = |(name, ty, length, value)| FormArgument {
        name,
        ty,
        length,
        value,
        ..FormArgument::default()
    };
    let arguments = arguments.into_iter().map(read).collect();
    LaunchForm {
        kernel,
        template,
        shared_bytes,
        blocks,
        threads,
        arguments,
        ..LaunchForm::default()
    }
}

fn write_warp(WarpId { launch, block, warp }: WarpId) -> StoredWarp {
    (launch, block, warp)
}

fn read_warp((launch, block, warp): StoredWarp) -> WarpId {
    WarpId { launch, block, warp }
}

fn write_run(config: &Config) -> StoredRun {
    let edit = |&(name, knob): &(&str, Knob)| {
        let (_, value) = config.edits.iter().find(|(edited, _)| *edited == knob)?;
        Some((name.to_string(), *value))
    };
    StoredRun {
        gpu: config.preset.to_string(),
        seed: config.seed,
        edits: KNOBS.iter().filter_map(edit).collect(),
        regroup: config.regroup.map(|regroup| (regroup.line, regroup.threads)),
        holds: config
            .holds
            .iter()
            .map(|hold| (write_warp(hold.warp), hold.line, hold.occurrence))
            .collect(),
    }
}

fn read_run(run: StoredRun) -> Result<Config, OpenError> {
    Ok(Config {
        // A GPU that we do not know was added after this version.
        preset: run.gpu.parse().or(Err(OpenError::Newer))?,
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
        ..Config::default()
    })
}
