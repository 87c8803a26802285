//! The sentence that says what a step does, and what it costs.

use std::collections::BTreeMap;

use warpscope_sim::code::SiteKind;
use warpscope_sim::device::traffic::SECTOR_BYTES;
use warpscope_sim::explain::{capitalized, count, grouped};
use warpscope_sim::gpu::WARP_SIZE;

use super::frame::Scene;
use super::strands::StrandState;
use super::trace::StepKind;
use super::tracer::StepAccess;
use super::view::{Phrase, PhraseStyle};

/// A narration that is being put together.
#[derive(Default)]
struct Sentence(Vec<Phrase>);

impl Sentence {
    fn styled(&mut self, text: impl Into<String>, style: PhraseStyle) -> &mut Self {
        self.0.push(Phrase { text: text.into(), style });
        self
    }

    fn say(&mut self, text: impl Into<String>) -> &mut Self {
        self.styled(text, PhraseStyle::Plain)
    }
}

/// The form of a verb that goes with this many lanes.
fn verb(lanes: u32, one: &'static str, many: &'static str) -> &'static str {
    if lanes.count_ones() == 1 { one } else { many }
}

impl Scene<'_> {
    pub fn narration(&self) -> Vec<Phrase> {
        let mut sentence = Sentence::default();
        match self.step.kind {
            StepKind::Arrival { warp, exits, arrived, expected } => {
                self.tell_arrival(&mut sentence, warp, exits, arrived, expected)
            }
            StepKind::Release => self.tell_release(&mut sentence),
            StepKind::Statement | StepKind::Resumed => {
                self.tell_statement(&mut sentence);
                if let Some(note) = self.hardware_note() {
                    sentence.say(" ").say(note);
                }
                self.tell_idle_lanes(&mut sentence);
                self.tell_first_waste(&mut sentence);
            }
        }

        if let Some(first) = sentence.0.first_mut()
            && first.style != PhraseStyle::Code
        {
            first.text = capitalized(&first.text);
        }
        sentence.0
    }

    fn tell_release(&self, sentence: &mut Sentence) {
        let warps = self.block.warps().iter().filter(|warp| warp.paths().live != 0).count();
        let who = match warps {
            1 => "the warp goes on".into(),
            2 => "both warps go on".into(),
            _ => format!("all {warps} warps go on"),
        };
        sentence
            .say("Nobody is missing, so ")
            .styled("the barrier opens", PhraseStyle::Barrier)
            .say(format!(" and {who}."));
    }

    fn tell_first_waste(&self, sentence: &mut Sentence) {
        let mut touches = self.detail.touches.iter();
        let Some((pc, cost)) = touches.find_map(|touch| Some((touch.pc, self.waste(touch)?)))
        else {
            return;
        };
        let access = self.code.quote(pc);
        // A builtin's accesses have no text but that of the whole call.
        if sentence.0.iter().any(|phrase| phrase.text == access) {
            sentence.say(format!(" An access in it {cost}."));
        } else {
            sentence.say(" ").styled(access, PhraseStyle::Code).say(format!(" {cost}."));
        }
    }

    fn live(&self) -> u32 {
        self.step.strands.iter().fold(0, |lanes, strand| lanes | strand.mask)
    }

    /// Names the lanes that run this step, in the colour of their path.
    fn subject(&self) -> (String, PhraseStyle) {
        let mask = self.step.mask;
        let number = mask.count_ones();
        let text = if mask == self.live() && number > 1 {
            format!("all {number} lanes")
        } else {
            count(number, "lane")
        };
        (text, PhraseStyle::Path(Self::colour_in(self.step, mask)))
    }

    fn tell_statement(&self, sentence: &mut Sentence) {
        let site = self.code.site(self.step.site);
        let mask = self.step.mask;
        let source = self.code.sources.excerpt(site.span);
        let earlier = self.index.checked_sub(1).map(|index| &self.trace.steps[index]);
        if earlier.is_some_and(|step| step.paths_of(mask) > 1) {
            sentence.say("The paths meet again: ");
        }
        if let Some(held) = self.step.held {
            return self.tell_test(sentence, site.kind, source, held);
        }

        let (subject, style) = self.subject();
        sentence.styled(subject, style).say(" ");
        let pick = |one, many| verb(mask, one, many);
        match site.kind {
            SiteKind::Break => sentence.say(pick("breaks out.", "break out.")),
            SiteKind::Continue => {
                sentence.say(pick("skips the rest of this round.", "skip the rest of this round."))
            }
            SiteKind::Return if self.detail.depth == 0 => sentence.say(pick(
                "returns, and so leaves the kernel.",
                "return, and so leave the kernel.",
            )),
            SiteKind::End => {
                sentence.say(pick("reaches the end of the kernel.", "reach the end of the kernel."))
            }
            _ if self.step.kind == StepKind::Resumed => sentence
                .say(pick("goes on with ", "go on with "))
                .styled(source, PhraseStyle::Code)
                .say("."),
            _ => sentence
                .say(pick("runs ", "run "))
                .styled(source, PhraseStyle::Code)
                .say(if mask == u32::MAX { " together." } else { "." }),
        };
    }

    fn tell_test(&self, sentence: &mut Sentence, kind: SiteKind, source: String, held: u32) {
        let mask = self.step.mask;
        let round = self.step.round;
        let (subject, style) = self.subject();
        let after = self.trace.steps.get(self.index + 1).unwrap_or(self.step);
        let part = |lanes: u32| PhraseStyle::Path(Self::colour_in(after, lanes));
        let yes = held;
        let no = mask & !held;
        let splits = yes != 0 && no != 0;

        if kind == SiteKind::LoopAgain
            && (source.starts_with("for") || source.starts_with("while"))
            && source.contains(';')
        {
            sentence
                .styled(subject, style)
                .say(format!(" {} round {round} of the loop.", verb(mask, "starts", "start")));
            return;
        }

        sentence.styled(source, PhraseStyle::Code);
        match kind {
            SiteKind::Switch if splits => {
                let paths = after.paths_of(mask).max(2);
                let effect = "so the warp splits and runs them one after another";
                sentence
                    .say(" sends ")
                    .styled(subject, style)
                    .say(format!(" to {paths} different cases, {effect}."))
            }
            SiteKind::Switch => {
                sentence.say(" sends ").styled(subject, style).say(" to the same case.")
            }
            SiteKind::If if splits => sentence
                .say(" is true for ")
                .styled(count(yes.count_ones(), "lane"), part(yes))
                .say(" and false for ")
                .styled(no.count_ones().to_string(), part(no))
                .say(", so the warp splits."),
            SiteKind::If => sentence
                .say(if yes != 0 { " is true for " } else { " is false for " })
                .styled(subject, style)
                .say(verb(mask, ".", ", so they stay together.")),
            _ if splits => sentence
                .say(" holds for ")
                .styled(count(yes.count_ones(), "lane"), part(yes))
                .say(format!(", which {} round {round}, while ", verb(yes, "starts", "start")))
                .styled(no.count_ones().to_string(), part(no))
                .say(verb(no, " leaves the loop.", " leave the loop.")),
            _ if yes != 0 => sentence
                .say(" holds for ")
                .styled(subject, style)
                .say(format!(", which {} round {round}.", verb(yes, "starts", "start"))),
            _ => {
                sentence.say(" is false for ").styled(subject, style).say(", so the loop is over.")
            }
        };
    }

    /// Tells where the lanes are that do nothing in this step.
    fn tell_idle_lanes(&self, sentence: &mut Sentence) {
        let mask = self.step.mask;
        let mut waiting = BTreeMap::<u32, u32>::new();
        for strand in self.step.strands.iter().filter(|strand| strand.state != StrandState::Running)
        {
            *waiting.entry(self.code.statement_line(strand.pc)).or_default() |= strand.mask;
        }

        let mut parts: Vec<_> = waiting
            .iter()
            .map(|(line, &lanes)| {
                (lanes, format!("{} at line {line}", verb(lanes, "waits", "wait")))
            })
            .collect();
        if parts.len() > 2 {
            parts = vec![(self.live() & !mask, format!("wait at {} different lines", parts.len()))];
        }
        let exited = self.lanes() & !self.live();
        parts.push((exited, verb(exited, "has exited", "have exited").into()));
        let missing = !self.lanes();
        parts.push((
            missing,
            format!("{} no thread in this partial warp", verb(missing, "has", "have")),
        ));
        parts.retain(|&(lanes, _)| lanes != 0);

        let parts: Vec<_> =
            parts.iter().map(|(lanes, what)| format!("{} {what}", lanes.count_ones())).collect();
        let idle = match &parts[..] {
            [] => return,
            [only] => format!("The other {only}"),
            [most @ .., last] => format!("Of the others, {} and {last}", most.join(", ")),
        };
        let share = (100.0 * mask.count_ones() as f32 / WARP_SIZE as f32).round();
        sentence
            .say(format!(" {idle}, so this step uses "))
            .styled(format!("{share}%"), PhraseStyle::Strong)
            .say(" of the warp.");
    }

    fn tell_arrival(
        &self,
        sentence: &mut Sentence,
        warp: u8,
        exits: bool,
        arrived: u16,
        expected: u16,
    ) {
        let mask = self.step.mask;
        let live = self.live();
        if mask != 0 && mask != live {
            let (subject, style) = self.subject();
            sentence.styled(subject, style).say(format!(
                " of warp {warp} {} at the barrier: ",
                verb(mask, "arrives", "arrive")
            ));
        } else {
            sentence.styled(format!("Warp {warp}"), PhraseStyle::Strong).say(if exits {
                " has threads that exit, and they no longer count: "
            } else {
                " arrives at the barrier: "
            });
        }

        let gate = self.block_view().gate.filter(|gate| gate.counts_warps);
        let tally = match gate {
            Some(gate) => format!("{} of {}", gate.arrived, count(gate.expected, "warp")),
            None => format!("{} of {}", grouped(arrived.into()), count(expected, "thread")),
        };
        sentence.styled(tally, PhraseStyle::Barrier);
        match mask {
            _ if arrived == expected => sentence.say(", so it is full."),
            0 => sentence.say(format!(" so far. Warp {} keeps waiting.", self.watch.warp)),
            _ if mask == live => sentence.say(" so far. It waits for the rest of its block."),
            _ if self.is_lockstep() => sentence
                .say(" so far. This GPU counts the whole warp, with the lanes that are not there."),
            _ => sentence.say(" so far. The other lanes must get there too, or exit."),
        };

        let paths = self.block.warps().iter().flat_map(|warp| warp.paths().active());
        let mut lines =
            paths.filter(|path| self.is_at_gate(path)).map(|path| self.code.line(path.at.pc));
        if let Some(other) = lines.find(|&line| line != self.code.line(self.step.pc)) {
            let text =
                format!(" But some are at another barrier, on line {other}, which CUDA forbids.");
            sentence.styled(text, PhraseStyle::Fault);
        }
    }

    /// What an access costs, if that is more than it might.
    pub fn waste(&self, touch: &StepAccess) -> Option<String> {
        let fewest_sectors = (touch.lanes.count_ones() * touch.width).div_ceil(SECTOR_BYTES);
        let (passes, fewest_passes) = touch.wavefronts();
        let is_wasteful = match touch.sectors() {
            Some(sectors) => sectors > fewest_sectors + 1,
            None => passes > fewest_passes,
        };
        is_wasteful.then(|| self.cost(touch))
    }
}
