//! The choice of a GPU and its settings, for the header and for each of two compared runs.

use strum::VariantArray;
use warpscope_sim::config::{Config, Knob};
use warpscope_sim::gpu::Preset;
use yew::{Html, html};

use crate::action::{Dispatch, DocumentAction};
use crate::widgets::{menu, number, optional_number, select};

/// Makes the action that gives one of the runs new settings.
pub type Configure = fn(Config) -> DocumentAction;

const HIGHEST_SEED: u64 = 999_999;

const ON_SEEDS: &str =
    "A run is one legal schedule. Each seed picks another order of blocks, warps and paths.";
const ON_REGISTERS: &str = "Unless you give them, registers are estimated for each kernel: \
                            only the real compiler knows how many it needs.";

pub fn gpu_list(config: &Config, dispatch: &Dispatch, configure: Configure) -> Html {
    let option = |&preset: &Preset| {
        let gpu = preset.gpu();
        let remark = match preset {
            Preset::Mini => " (4 SMs)",
            _ if gpu.is_lockstep() => " (lockstep)",
            _ => "",
        };
        let config = Config { preset, edits: Vec::new(), ..config.clone() };
        (format!("{}{remark}", gpu.title), configure(config))
    };
    let options = Preset::VARIANTS.iter().map(option).collect();
    select("Simulated GPU", options, config.preset as usize, dispatch)
}

pub fn seed_field(config: &Config, dispatch: &Dispatch, configure: Configure) -> Html {
    let edited = config.clone();
    let set_seed = move |seed| configure(Config { seed, ..edited.clone() });
    number("Seed", config.seed, 0..=HIGHEST_SEED, dispatch, set_seed)
}

pub fn settings(config: &Config, dispatch: &Dispatch, configure: Configure) -> Html {
    let plain = Config { preset: config.preset, input: config.input.clone(), ..Config::default() };
    let is_plain = *config == plain;
    let reset = dispatch.on(configure(plain));
    let items = html! {
        <>
            <label class="field">{"Seed"}{seed_field(config, dispatch, configure)}</label>
            <p class="hint">{ON_SEEDS}</p>
            <hr />
            for &knob in Knob::VARIANTS {
                {knob_field(knob, config, dispatch, configure)}
            }
            <p class="hint">{ON_REGISTERS}</p>
            <button class="item" disabled={is_plain} onclick={reset}>{"Reset"}</button>
        </>
    };
    menu(if is_plain { "Settings" } else { "Settings, changed" }, "to-left", items, None)
}

fn knob_field(knob: Knob, config: &Config, dispatch: &Dispatch, configure: Configure) -> Html {
    let name = match knob {
        Knob::Sms => "SMs",
        Knob::WarpsPerSm => "Warps per SM",
        Knob::BlocksPerSm => "Blocks per SM",
        Knob::GlobalLatency => "Memory latency, in cycles",
        Knob::Registers => "Registers per thread",
    };
    let (least, most) = knob.range().into_inner();
    let range = least.into()..=most.into();
    let edited = config.clone();
    let action = move |value| configure(edited.with(knob, value as u32));
    let value = config.get(knob).into();
    let field = match knob {
        Knob::Registers => optional_number(name, value, range, "estimated", dispatch, action),
        _ => number(name, value, range, dispatch, action),
    };
    html! { <label class="field">{name}{field}</label> }
}
