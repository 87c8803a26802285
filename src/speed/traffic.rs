//! Where the bytes go: from the lanes through shared memory, L1 and L2 to DRAM.

use warpscope_sim::explain::count;
use warpscope_sim::report::LaunchReport;
use warpscope_sim::speed::{bytes_text, share_text};

use crate::canvas::painter::{Align, Font, Painter, Rect};

/// A level that is busy for this share of the cycles is drawn as a limit.
const BUSY: f32 = 0.5;

/// One level of the memory hierarchy, and the launch's traffic through it.
struct TrafficLevel {
    name: &'static str,
    bytes: u64,
    busy: f32,
    remark: String,
}

/// Gives shared memory, and then the levels on the way to DRAM.
fn levels(launch: &LaunchReport) -> [TrafficLevel; 4] {
    let speed = &launch.speed;
    let conflicts = launch.counters.bank_conflicts;
    let hits = |rate: Option<f32>| {
        rate.map_or("no loads".into(), |rate| format!("{} hits", share_text(rate.into())))
    };
    let level = |name, bytes, busy, remark| TrafficLevel {
        name,
        bytes,
        busy,
        remark: if bytes > 0 { remark } else { "not used".into() },
    };
    let in_banks = if conflicts > 0 { count(conflicts, "conflict") } else { "no conflicts".into() };
    let dram_use = format!("{} busy", share_text(speed.busy.dram.into()));
    [
        level("Shared", speed.bytes.shared, speed.busy.shared, in_banks),
        level("L1", speed.bytes.global + speed.bytes.local, speed.busy.l1, hits(speed.l1_hit_rate)),
        level("L2", speed.bytes.l2, speed.busy.l2, hits(speed.l2_hit_rate)),
        level("DRAM", speed.bytes.dram, speed.busy.dram, dram_use),
    ]
}

pub fn describe(launch: &LaunchReport) -> String {
    let parts = levels(launch)
        .map(|level| format!("{}: {}, {}", level.name, bytes_text(level.bytes), level.remark));
    format!("Where the bytes go. {}.", parts.join("; "))
}

pub fn draw(painter: &mut Painter, launch: &LaunchReport) {
    let em = painter.em;
    painter.font(Font::Strong);
    painter.text("Where the bytes go", (0.9 * em, 0.9 * em), Align::Left, "text");
    painter.font(Font::Small);
    painter.text("width is traffic", (painter.width - 0.9 * em, 0.9 * em), Align::Right, "muted");

    let area = Rect::new(0.9 * em, 2.0 * em, painter.width - 1.8 * em, painter.height - 2.4 * em);
    let box_height = 1.6 * em;
    let pitch = (area.height - box_height) / 3.0;
    let column_width = (area.width - em) / 2.0;
    let box_at = |column: u8, row: u8| {
        let x = area.x + f64::from(column) * (column_width + em);
        Rect::new(x, area.y + f64::from(row) * pitch, column_width, box_height)
    };
    draw_box(painter, Rect { width: area.width, ..box_at(0, 0) }, "Lanes", "");

    let levels = levels(launch);
    let most = levels.iter().map(|level| level.bytes).max().unwrap_or(0).max(1);
    for (level, (column, row)) in levels.iter().zip([(0, 1), (1, 1), (1, 2), (1, 3)]) {
        let level_box = box_at(column, row);
        let width = (0.42 * column_width * level.bytes as f64 / most as f64).max(1.0);
        let x = level_box.x + 0.27 * column_width - width / 2.0;
        let pipe = Rect::new(x, level_box.y - pitch + box_height, width, pitch - box_height);
        draw_pipe(painter, pipe, level);
        draw_box(painter, level_box, level.name, &level.remark);
    }

    let lines = painter.wrap(&notes(launch), column_width);
    for (index, line) in (0..).zip(&lines) {
        let y = area.y + pitch + box_height + (1.1 + 1.2 * f64::from(index)) * em;
        painter.text(line, (area.x, y), Align::Left, "muted");
    }
}

/// Draws the traffic into a level, with its amount beside it.
fn draw_pipe(painter: &mut Painter, pipe: Rect, level: &TrafficLevel) {
    let colour = if level.busy >= BUSY {
        "write"
    } else if level.bytes > 0 {
        "kernel"
    } else {
        "border"
    };
    painter.fill(pipe, 0.0, colour);

    let beside = (pipe.right() + 0.5 * painter.em, pipe.centre().1);
    painter.font(Font::Small);
    painter.text(&bytes_text(level.bytes), beside, Align::Left, "text");
}

/// Explains traffic that the source does not lead one to expect.
fn notes(launch: &LaunchReport) -> String {
    let speed = &launch.speed;
    let mut notes = Vec::new();
    if speed.bytes.local > 0 {
        let local = bytes_text(speed.bytes.local);
        notes.push(format!("{local} of L1's are local arrays and spills."));
    }
    if speed.bytes.dram == 0 && speed.bytes.l2 > 0 {
        let note = "DRAM is idle because the data fits in L2, \
                    where copies and earlier launches leave it.";
        notes.push(note.into());
    }
    notes.join(" ")
}

fn draw_box(painter: &mut Painter, rect: Rect, name: &str, remark: &str) {
    let em = painter.em;
    let (_, y) = rect.centre();
    painter.fill(rect, 6.0, "raised");
    painter.outline(rect, 6.0, 1.0, "border-strong");

    painter.font(Font::Strong);
    painter.text(name, (rect.x + 0.6 * em, y), Align::Left, "text");
    let room = rect.width - painter.measure(name) - 1.4 * em;
    painter.font(Font::Small);
    let remark = painter.shortened(remark, room);
    painter.text(&remark, (rect.right() - 0.5 * em, y), Align::Right, "muted");
}
