//! The GPU view: blocks going from the queue through the SMs, above one SM's timeline.

use std::rc::Rc;

use warpscope_sim::device::Dim3;
use warpscope_sim::explain::count;
use warpscope_sim::finding::WarpId;
use warpscope_watch::view::{Activity, Residence};

use super::{GpuAction, stalls};
use crate::action::{Inspect, Playback};
use crate::canvas::painter::{Align, Font, Painter, Rect};

/// Up to this many SMs are drawn as cards, with their blocks named.
const MOST_CARDS: u32 = 8;

pub struct GpuPicture {
    pub side: usize,
    pub activity: Rc<Activity>,
    pub grid: Dim3,
    pub watch: WarpId,
    pub cycle: u64,
    pub previous_cycle: u64,
}

/// How many blocks are queued, resident and finished at a cycle.
pub fn census(activity: &Activity, cycle: u64) -> [u64; 3] {
    let finished = activity.finished_before
        + activity.blocks.iter().filter(|block| block.end <= cycle).count() as u64;
    let resident = activity.blocks.iter().filter(|block| block.is_resident(cycle)).count() as u64;
    [activity.block_count - finished - resident, resident, finished]
}

struct Board {
    /// The first place in the queue, and the last among the finished.
    queue: Rect,
    done: Rect,
    chips: usize,
    sms: Vec<Rect>,
    has_cards: bool,
    slots: u32,
    em: f64,
}

impl Board {
    fn new(painter: &Painter, activity: &Activity, top: f64, label_width: f64) -> Self {
        let (em, width) = (painter.em, painter.width - 2.0 * painter.em);
        let chip = Rect::new(em, top + 2.0 * em, (label_width + em).max(2.4 * em), 1.6 * em);
        let has_cards = activity.sms <= MOST_CARDS && activity.slots_per_sm <= 8;
        let wanted = if has_cards {
            10.5 * em
        } else {
            (width * 7.0 * em / f64::from(activity.sms)).sqrt().clamp(1.4 * em, 5.0 * em)
        };
        let columns = (width / wanted).floor().clamp(1.0, f64::from(activity.sms.max(4)));
        let gap = if has_cards { 0.6 * em } else { 3.0 };
        let pitch = (width + gap) / columns;
        let height = if has_cards {
            (2.3 + 1.7 * f64::from(activity.slots_per_sm)) * em
        } else {
            0.85 * pitch
        };
        let place = |sm: u32| {
            let (row, column) = ((f64::from(sm) / columns).floor(), f64::from(sm) % columns);
            Rect::new(
                em + column * pitch,
                top + 4.3 * em + row * (height + gap),
                pitch - gap,
                height,
            )
        };
        let (done, chips) = (
            Rect { x: em + width - chip.width, ..chip },
            (width / 2.0 / (chip.width + 4.0)) as usize,
        );
        Self {
            queue: chip,
            done,
            chips,
            sms: (0..activity.sms).map(place).collect(),
            has_cards,
            slots: activity.slots_per_sm,
            em,
        }
    }

    fn slot(&self, sm: u32, slot: u32) -> Rect {
        let (area, em) = (self.sms[sm as usize], self.em);
        if self.has_cards {
            return Rect::new(
                area.x + 0.5 * em,
                area.y + (2.0 + 1.7 * f64::from(slot)) * em,
                area.width - em,
                1.45 * em,
            );
        }
        let columns = f64::from(self.slots).sqrt().ceil();
        let (area, rows) = (area.inset(2.0, 2.0), (f64::from(self.slots) / columns).ceil());
        let (width, height) = (area.width / columns, area.height / rows);
        Rect::new(
            area.x + f64::from(slot) % columns * width,
            area.y + (f64::from(slot) / columns).floor() * height,
            width,
            height,
        )
        .inset(0.5, 0.5)
    }

    fn chip(&self, from: Rect, index: usize, direction: f64) -> Rect {
        Rect { x: from.x + direction * index.min(self.chips) as f64 * (from.width + 4.0), ..from }
    }
}

impl GpuPicture {
    pub fn draw(&self, painter: &mut Painter) {
        let (activity, em, top) = (&*self.activity, painter.em, -painter.scroll);
        painter.font(Font::Small);
        let board = Board::new(
            painter,
            activity,
            top,
            painter.measure(&self.grid.name(activity.block_count - 1)),
        );
        let [queued, _, finished] = census(activity, self.cycle);
        painter.font(Font::Strong);
        painter.text(
            &format!("Waiting: {}", count(queued, "block")),
            (em, top + 1.1 * em),
            Align::Left,
            "text",
        );
        painter.text(
            &format!("Finished: {}", count(finished, "block")),
            (painter.width - em, top + 1.1 * em),
            Align::Right,
            "text",
        );
        for (sm, &area) in (0..).zip(&board.sms) {
            self.draw_sm(painter, &board, sm, area);
        }
        let (before, now) = (
            self.places(&board, self.previous_cycle.clamp(activity.from, activity.to)),
            self.places(&board, self.cycle),
        );
        painter.font(Font::Small);
        for ((block, from), to) in activity.blocks.iter().zip(before).zip(now) {
            self.draw_block(painter, &board, block, from, to);
        }
        self.draw_rest_of_queue(painter, &board);
        let bottom = board.sms.last().map_or(top, |area| area.y + area.height);
        painter.content_height =
            stalls::draw(painter, activity, self.grid, self.cycle, bottom + 0.7 * em) - top;
    }

    /// Where each block is at a cycle, and whether it can be seen there.
    fn places(&self, board: &Board, cycle: u64) -> Vec<(Rect, bool)> {
        let blocks = &self.activity.blocks;
        let order = |key: fn(&Residence) -> u64, keep: &dyn Fn(&Residence) -> bool| {
            let mut indices: Vec<_> =
                (0..blocks.len()).filter(|&index| keep(&blocks[index])).collect();
            indices.sort_by_cached_key(|&index| key(&blocks[index]));
            indices
        };
        let mut places: Vec<_> =
            blocks.iter().map(|block| (board.slot(block.sm, block.slot), true)).collect();
        for (rank, index) in order(|_| 0, &|block| block.start > cycle).into_iter().enumerate() {
            places[index] = (board.chip(board.queue, rank, 1.0), rank < board.chips);
        }
        for (rank, index) in
            order(|block| block.end, &|block| block.end <= cycle).into_iter().rev().enumerate()
        {
            places[index] = (board.chip(board.done, rank, -1.0), rank + 1 < board.chips);
        }
        places
    }

    fn draw_sm(&self, painter: &mut Painter, board: &Board, sm: u32, area: Rect) {
        let (em, is_chosen) = (board.em, sm == self.activity.sm);
        painter.outline(
            area,
            if board.has_cards { 6.0 } else { 3.0 },
            if is_chosen { 2.0 } else { 1.0 },
            if is_chosen { "accent" } else { "border-strong" },
        );
        painter.on_click(area, GpuAction::Sm(sm));
        if board.has_cards {
            let resident = self
                .activity
                .blocks
                .iter()
                .filter(|it| it.sm == sm && it.is_resident(self.cycle))
                .count() as u32;
            painter.font(Font::Strong);
            painter.text(
                &format!("SM {sm}"),
                (area.x + 0.6 * em, area.y + 1.1 * em),
                Align::Left,
                "text",
            );
            painter.font(Font::Small);
            painter.text(
                &count(resident * self.activity.warps_per_block, "warp"),
                (area.x + area.width - 0.6 * em, area.y + 1.1 * em),
                Align::Right,
                "muted",
            );
        }
    }

    fn draw_block(
        &self,
        painter: &mut Painter,
        board: &Board,
        block: &Residence,
        from: (Rect, bool),
        to: (Rect, bool),
    ) {
        if !to.1 && (!from.1 || painter.progress >= 1.0) {
            return;
        }
        let (area, is_watched) =
            (from.0.towards(to.0, painter.progress), block.block == self.watch.block);
        if block.is_resident(self.cycle) && !board.has_cards {
            return painter.fill(area, 2.0, if is_watched { "path-2" } else { "path-0" });
        }
        let name = self.grid.name(block.block);
        painter.fill(area, 4.0, "track");
        if is_watched {
            painter.outline(area, 4.0, 1.5, "path-2");
        }
        if !block.is_resident(self.cycle) {
            painter.text(&name, area.centre(), Align::Centre, "muted");
            if block.start > self.cycle {
                painter.on_click(area, Inspect::WhyQueued(self.side, block.block));
            }
            return;
        }
        let label = if area.width > 9.0 * board.em { format!("block {name}") } else { name };
        painter.text(&label, (area.x + 0.4 * board.em, area.centre().1), Align::Left, "text");
        let (warps, left) = (self.activity.warps_per_block, 0.5 * area.width);
        let width = (area.width - left - 3.0) / f64::from(warps);
        for warp in 0..warps {
            let segment = stalls::segment_at(&self.activity, block.slot * warps + warp, self.cycle)
                .filter(|_| block.sm == self.activity.sm);
            let bar =
                Rect::new(area.x + left + f64::from(warp) * width, area.y, width, area.height)
                    .inset((0.1 * width).min(1.0), 0.25 * area.height);
            // Only the chosen SM's states are recorded, and any colour would look like one.
            match segment {
                Some(segment) => painter.fill(bar, 2.0, stalls::colour(segment.stall)),
                None => painter.outline(bar, 2.0, 1.0, "muted"),
            }
        }
        painter
            .on_click(area, Playback::Watch(WarpId { block: block.block, warp: 0, ..self.watch }));
    }

    /// Blocks that start after the recorded cycles are known only by their number.
    fn draw_rest_of_queue(&self, painter: &mut Painter, board: &Board) {
        let known = self.activity.blocks.iter().filter(|block| block.start > self.cycle).count();
        for (rank, &block) in (known..board.chips).zip(&self.activity.next_blocks) {
            let area = board.chip(board.queue, rank, 1.0);
            painter.fill(area, 4.0, "track");
            painter.text(&self.grid.name(block), area.centre(), Align::Centre, "muted");
            painter.on_click(area, Inspect::WhyQueued(self.side, block));
        }
    }
}
