//! The GPU view: blocks going from the queue through the SMs, above one SM's timeline.

use std::rc::Rc;

use warpscope_sim::device::Dim3;
use warpscope_sim::explain::count;
use warpscope_sim::finding::WarpId;
use warpscope_watch::view::{Activity, Residence};

use super::{GpuAction, stalls};
use crate::action::{InspectAction, PlaybackAction};
use crate::canvas::painter::{Align, Font, Painter, Rect};

/// Up to this many SMs are drawn as cards, with their blocks named.
const MOST_CARDS: u32 = 8;
/// Cards are drawn only for SMs that hold no more blocks than this.
const MOST_SLOTS_ON_CARD: u32 = 8;
/// The pixels between two blocks that wait or have finished.
const CHIP_GAP: f64 = 4.0;

/// All that the GPU view's canvas draws.
pub struct GpuPicture {
    pub side: usize,
    pub activity: Rc<Activity>,
    pub grid: Dim3,
    pub watch: WarpId,
    pub cycle: u64,
    pub previous_cycle: u64,
}

/// How many blocks are in each stage at a cycle.
pub struct BlockCensus {
    pub queued: u64,
    pub resident: u64,
    pub finished: u64,
}

impl BlockCensus {
    pub fn at(activity: &Activity, cycle: u64) -> Self {
        let blocks = || activity.blocks.iter();
        let ended = blocks().filter(|block| block.end <= cycle).count() as u64;
        let finished = activity.finished_before + ended;
        let resident = blocks().filter(|block| block.is_resident(cycle)).count() as u64;
        Self { queued: activity.block_count - finished - resident, resident, finished }
    }
}

/// Where a block is drawn at some cycle.
#[derive(Clone, Copy)]
struct BlockPlace {
    rect: Rect,
    /// A block far back in the queue, or long finished, is out of sight.
    is_visible: bool,
}

/// Where the queue, the SMs and the finished blocks stand on the canvas.
struct GpuBoard {
    /// The first place in the queue, and the last among the finished.
    queue: Rect,
    done: Rect,
    /// How many blocks there is room for in the queue, and among the finished.
    chips: usize,
    sms: Vec<Rect>,
    has_cards: bool,
    slots: u32,
    em: f64,
}

impl GpuBoard {
    fn new(painter: &Painter, activity: &Activity, top: f64, label_width: f64) -> Self {
        let em = painter.em;
        let width = painter.width - 2.0 * em;
        let chip = Rect::new(em, top + 2.0 * em, (label_width + em).max(2.4 * em), 1.6 * em);

        let has_cards = activity.sms <= MOST_CARDS && activity.slots_per_sm <= MOST_SLOTS_ON_CARD;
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
            let row = (f64::from(sm) / columns).floor();
            let column = f64::from(sm) % columns;
            let y = top + 4.3 * em + row * (height + gap);
            Rect::new(em + column * pitch, y, pitch - gap, height)
        };

        Self {
            queue: chip,
            done: Rect { x: em + width - chip.width, ..chip },
            chips: (width / 2.0 / (chip.width + CHIP_GAP)) as usize,
            sms: (0..activity.sms).map(place).collect(),
            has_cards,
            slots: activity.slots_per_sm,
            em,
        }
    }

    fn slot(&self, sm: u32, slot: u32) -> Rect {
        let area = self.sms[sm as usize];
        let em = self.em;
        if self.has_cards {
            let y = area.y + (2.0 + 1.7 * f64::from(slot)) * em;
            return Rect::new(area.x + 0.5 * em, y, area.width - em, 1.45 * em);
        }

        let area = area.inset(2.0, 2.0);
        let columns = f64::from(self.slots).sqrt().ceil();
        let rows = (f64::from(self.slots) / columns).ceil();
        let width = area.width / columns;
        let height = area.height / rows;
        let x = area.x + f64::from(slot) % columns * width;
        let y = area.y + (f64::from(slot) / columns).floor() * height;
        Rect::new(x, y, width, height).inset(0.5, 0.5)
    }

    /// The place that is `index` places right of `from`, or left of it if `direction` is -1.
    fn chip(&self, from: Rect, index: usize, direction: f64) -> Rect {
        let distance = index.min(self.chips) as f64 * (from.width + CHIP_GAP);
        Rect { x: from.x + direction * distance, ..from }
    }
}

impl GpuPicture {
    pub fn draw(&self, painter: &mut Painter) {
        let activity = &*self.activity;
        let top = -painter.scroll;
        painter.font(Font::Small);
        let label_width = painter.measure(&self.grid.name(activity.block_count - 1));
        let board = GpuBoard::new(painter, activity, top, label_width);

        self.draw_counts(painter, top);
        for (sm, &area) in (0..).zip(&board.sms) {
            self.draw_sm(painter, &board, sm, area);
        }

        let before = self.places(&board, self.previous_cycle.clamp(activity.from, activity.to));
        let now = self.places(&board, self.cycle);
        painter.font(Font::Small);
        for ((block, from), to) in activity.blocks.iter().zip(before).zip(now) {
            self.draw_block(painter, &board, block, from, to);
        }
        self.draw_rest_of_queue(painter, &board);

        let stalls_top = board.sms.last().map_or(top, |area| area.bottom()) + 0.7 * painter.em;
        let bottom = stalls::draw(painter, activity, self.grid, self.cycle, stalls_top);
        painter.content_height = bottom - top;
    }

    fn draw_counts(&self, painter: &mut Painter, top: f64) {
        let census = BlockCensus::at(&self.activity, self.cycle);
        let waiting = format!("Waiting: {}", count(census.queued, "block"));
        let finished = format!("Finished: {}", count(census.finished, "block"));

        let em = painter.em;
        let y = top + 1.1 * em;
        painter.font(Font::Strong);
        painter.text(&waiting, (em, y), Align::Left, "text");
        painter.text(&finished, (painter.width - em, y), Align::Right, "text");
    }

    /// Where each block is at a cycle.
    fn places(&self, board: &GpuBoard, cycle: u64) -> Vec<BlockPlace> {
        let blocks = &self.activity.blocks;
        let indices_of = |is_wanted: &dyn Fn(&Residence) -> bool| -> Vec<usize> {
            (0..blocks.len()).filter(|&index| is_wanted(&blocks[index])).collect()
        };
        let on_its_sm = |block: &Residence| BlockPlace {
            rect: board.slot(block.sm, block.slot),
            is_visible: true,
        };
        let mut places: Vec<_> = blocks.iter().map(on_its_sm).collect();

        let queued = indices_of(&|block| block.start > cycle);
        for (rank, index) in queued.into_iter().enumerate() {
            let rect = board.chip(board.queue, rank, 1.0);
            places[index] = BlockPlace { rect, is_visible: rank < board.chips };
        }

        let mut finished = indices_of(&|block| block.end <= cycle);
        finished.sort_by_cached_key(|&index| blocks[index].end);
        for (rank, index) in finished.into_iter().rev().enumerate() {
            let rect = board.chip(board.done, rank, -1.0);
            places[index] = BlockPlace { rect, is_visible: rank + 1 < board.chips };
        }
        places
    }

    fn draw_sm(&self, painter: &mut Painter, board: &GpuBoard, sm: u32, area: Rect) {
        let radius = if board.has_cards { 6.0 } else { 3.0 };
        if sm == self.activity.sm {
            painter.outline(area, radius, 2.0, "accent");
        } else {
            painter.outline(area, radius, 1.0, "border-strong");
        }
        painter.on_click(area, GpuAction::Sm(sm));
        if !board.has_cards {
            return;
        }

        let is_here = |block: &&Residence| block.sm == sm && block.is_resident(self.cycle);
        let resident = self.activity.blocks.iter().filter(is_here).count() as u32;
        let warps = count(resident * self.activity.warps_per_block, "warp");
        let em = board.em;
        let y = area.y + 1.1 * em;
        painter.font(Font::Strong);
        painter.text(&format!("SM {sm}"), (area.x + 0.6 * em, y), Align::Left, "text");
        painter.font(Font::Small);
        painter.text(&warps, (area.right() - 0.6 * em, y), Align::Right, "muted");
    }

    fn draw_block(
        &self,
        painter: &mut Painter,
        board: &GpuBoard,
        block: &Residence,
        from: BlockPlace,
        to: BlockPlace,
    ) {
        let is_leaving_sight = from.is_visible && painter.progress < 1.0;
        if !to.is_visible && !is_leaving_sight {
            return;
        }

        let area = from.rect.towards(to.rect, painter.progress);
        let is_watched = block.block == self.watch.block;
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
                let ask_why = InspectAction::WhyQueued { side: self.side, block: block.block };
                painter.on_click(area, ask_why);
            }
            return;
        }

        let label = if area.width > 9.0 * board.em { format!("block {name}") } else { name };
        painter.text(&label, (area.x + 0.4 * board.em, area.centre().1), Align::Left, "text");
        self.draw_warps(painter, block, area);
        let first_warp = WarpId { block: block.block, warp: 0, ..self.watch };
        painter.on_click(area, PlaybackAction::Watch(first_warp));
    }

    /// Draws a bar for each of a block's warps, in the right half of the block.
    fn draw_warps(&self, painter: &mut Painter, block: &Residence, area: Rect) {
        let warps = self.activity.warps_per_block;
        let left = 0.5 * area.width;
        let width = (area.width - left - 3.0) / f64::from(warps);
        for warp in 0..warps {
            let segment = stalls::segment_at(&self.activity, block.slot * warps + warp, self.cycle)
                .filter(|_| block.sm == self.activity.sm);
            let bar = Rect { x: area.x + left + f64::from(warp) * width, width, ..area };
            let bar = bar.inset((0.1 * width).min(1.0), 0.25 * area.height);
            // Only the chosen SM's states are recorded, and any colour would look like one.
            match segment {
                Some(segment) => painter.fill(bar, 2.0, stalls::colour(segment.stall)),
                None => painter.outline(bar, 2.0, 1.0, "muted"),
            }
        }
    }

    /// Blocks that start after the recorded cycles are known only by their number.
    fn draw_rest_of_queue(&self, painter: &mut Painter, board: &GpuBoard) {
        let known = self.activity.blocks.iter().filter(|block| block.start > self.cycle).count();
        for (rank, &block) in (known..board.chips).zip(&self.activity.next_blocks) {
            let area = board.chip(board.queue, rank, 1.0);
            painter.fill(area, 4.0, "track");
            painter.text(&self.grid.name(block), area.centre(), Align::Centre, "muted");
            painter.on_click(area, InspectAction::WhyQueued { side: self.side, block });
        }
    }
}
