//! Names that are built in here, but that nvcc knows only after an `#include`.

use std::collections::BTreeMap;

use super::{Edit, NvccNotes, Warning};
use crate::headers;
use crate::source::{FileId, Span};

const TABLE: &str = include_str!("includes.txt");
const SAMPLE_HEADERS: [&str; 6] = [
    "helper_cuda.h",
    "helper_functions.h",
    "helper_image.h",
    "helper_math.h",
    "helper_string.h",
    "helper_timer.h",
];
/// The table does not say what else these declare.
const UNLISTED_HEADERS: [&str; 3] = ["map", "set", "tuple"];

/// Stands in for what programs use of `helper_cuda.h`.
const SAMPLE_HELPERS: &str = "inline void checkCudaErrors(cudaError_t error) {
    if (error == cudaSuccess) return;
    fprintf(stderr, \"CUDA error %d (%s): %s\\n\", error, cudaGetErrorName(error), \
        cudaGetErrorString(error));
    exit(EXIT_FAILURE);
}
inline void getLastCudaError(const char *) { checkCudaErrors(cudaGetLastError()); }
inline int findCudaDevice(int, const char **) { return 0; }";

/// The table's rows: some headers, the usual one first, and the names that each of them declares.
fn rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    TABLE.split("\n\n").skip(1).filter_map(|paragraph| paragraph.split_once(":\n"))
}

fn usual(headers: &str) -> &str {
    headers.split_whitespace().next().unwrap_or_default()
}

impl NvccNotes {
    fn includes(&self, header: &str) -> bool {
        let has_part_of_groups =
            || self.headers.iter().any(|name| name.starts_with("cooperative_groups/"));
        self.headers.contains(header) || header == "cooperative_groups.h" && has_part_of_groups()
    }

    /// Whether nvcc is sure to know this built-in name.
    pub fn is_declared_for_nvcc(&self, name: &str) -> bool {
        let row = rows().find(|(_, names)| names.split_whitespace().any(|known| known == name));
        row.is_none_or(|(headers, _)| {
            let header = usual(headers);
            let in_cpp = format!("c{}", header.trim_end_matches(".h"));
            self.includes(header) || self.includes(&in_cpp)
        })
    }

    /// Notes an `#include` that none of the program's own files answers.
    pub fn note_include(&mut self, header: &str, directive: Span) {
        self.headers.insert(header.into());
        let replaced_by = |text| vec![Edit::replace(directive, text)];
        if header == "nvToolsExt.h" {
            let hint = "include <nvtx3/nvToolsExt.h>";
            let warning = Warning::new(directive, "CUDA 13 has no <nvToolsExt.h>", hint);
            self.warn(Warning { fix: replaced_by("#include <nvtx3/nvToolsExt.h>"), ..warning });
        } else if SAMPLE_HEADERS.contains(&header) {
            let reason = format!("{header} comes with NVIDIA's samples, and not with CUDA");
            let hint = "give nvcc the samples' Common folder with -I, or define what you use of it";
            let mut warning = Warning::new(directive, reason, hint);
            if header == "helper_cuda.h" {
                warning.fix = replaced_by(SAMPLE_HELPERS);
            }
            self.warn(warning);
        }
    }
}

/// A warning for each header that is missing, at the first name that needs it.
pub fn missing(notes: &NvccNotes, main_file: &str) -> Vec<Warning> {
    let may_declare_anything = |header: &String| {
        let is_known = headers::is_everyday(header) || header == "thread";
        !is_known || UNLISTED_HEADERS.contains(&header.as_str())
    };
    if notes.headers.iter().any(may_declare_anything) {
        return Vec::new();
    }

    let mut first_uses: BTreeMap<&str, (Span, &str)> = BTreeMap::new();
    for (headers, names) in rows() {
        if headers.split_whitespace().any(|header| notes.includes(header)) {
            continue;
        }
        let uses = names.split_whitespace().filter_map(|name| Some((*notes.uses.get(name)?, name)));
        if let Some(used) = uses.min() {
            let first = first_uses.entry(usual(headers)).or_insert(used);
            *first = used.min(*first);
        }
    }

    let top = place_for_includes(main_file);
    first_uses
        .into_iter()
        .map(|(header, (span, name))| missing_header(header, name, span, top))
        .collect()
}

/// The warning for a name at `span` whose header is not included. `top` is where it should be.
fn missing_header(header: &str, name: &str, span: Span, top: Span) -> Warning {
    let name = name.trim_end_matches("{}");
    if SAMPLE_HEADERS.contains(&header) {
        let reason = format!("`{name}` comes with NVIDIA's samples, and not with CUDA");
        let helpers = Edit::before(top, format!("#include <stdio.h>\n{SAMPLE_HELPERS}\n"));
        let fix = Vec::from_iter((header == "helper_cuda.h").then_some(helpers));
        return Warning { fix, ..Warning::new(span, reason, "define it yourself") };
    }
    let reason = format!("`{name}` is declared in <{header}>, which is not included");
    let fix = vec![Edit::before(top, format!("#include <{header}>\n"))];
    Warning { fix, ..Warning::new(span, reason, format!("add `#include <{header}>`")) }
}

/// Where a new `#include` goes: below the comment that heads a file, and below the macros that
/// headers look at.
fn place_for_includes(text: &str) -> Span {
    let mut start = 0;
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let is_setting = line.starts_with("#define NDEBUG") || line.starts_with("#define _");
        let is_blank = line.trim().is_empty();
        if line.starts_with("#include") {
            start = offset;
        }
        if !is_setting && !is_blank && !line.starts_with("//") || line.ends_with("\\\n") {
            break;
        }
        offset += line.len();
        if is_setting || is_blank {
            start = offset;
        }
    }
    Span { file: FileId::MAIN, start: start as u32, end: start as u32 }
}
