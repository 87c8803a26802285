//! The figures that the profile works out from a line's or a launch's counters.

use warpscope_sim::check::Counters;
use warpscope_sim::explain::grouped;

use crate::widgets::percent;

/// A column of the profile.
pub struct ProfileMeasure {
    pub name: &'static str,
    pub meaning: &'static str,
    /// Gives the figure as text, which is empty where it does not apply.
    pub value: fn(&Counters) -> String,
    /// The figure is shown for the whole launch too.
    pub has_total: bool,
}

pub const MEASURES: &[ProfileMeasure] = &[
    ProfileMeasure {
        name: "SIMD efficiency",
        meaning: "The mean share of a warp's lanes that are active",
        value: |counters| counters.simd_efficiency().map_or(String::new(), percent),
        has_total: true,
    },
    ProfileMeasure {
        name: "Divergent branches",
        meaning: "Branches that split a warp",
        value: divergent_branches,
        has_total: true,
    },
    ProfileMeasure {
        name: "Sectors per request",
        meaning: "32-byte sectors of global memory that one instruction moves; \
                  4 is ideal for floats",
        value: sectors_per_request,
        has_total: true,
    },
    ProfileMeasure {
        name: "Bank conflicts",
        meaning: "Extra passes through shared memory",
        value: bank_conflicts,
        has_total: true,
    },
    ProfileMeasure {
        name: "Stall cycles",
        meaning: "Cycles that warps wait here, all warps together",
        value: |counters| grouped(counters.stall_cycles.iter().sum()),
        has_total: false,
    },
];

fn divergent_branches(counters: &Counters) -> String {
    if counters.branches == 0 { String::new() } else { grouped(counters.divergent_branches) }
}

/// Loads and stores are kept apart, since their mean would hide one that is not coalesced.
fn sectors_per_request(counters: &Counters) -> String {
    let each = |sectors: u64, requests: u64| {
        (requests > 0).then(|| format!("{:.1}", sectors as f64 / requests as f64))
    };
    let loads = each(counters.global_load_sectors, counters.global_load_requests);
    let stores = each(counters.global_store_sectors, counters.global_store_requests);
    match (loads, stores) {
        (Some(loads), Some(stores)) if loads != stores => format!("load {loads}, store {stores}"),
        (loads, stores) => loads.or(stores).unwrap_or_default(),
    }
}

fn bank_conflicts(counters: &Counters) -> String {
    let passes = counters.shared_load_wavefronts + counters.shared_store_wavefronts;
    if passes == 0 { String::new() } else { grouped(counters.bank_conflicts) }
}
