//! The Memory view's picture: any fragments, then this step's accesses, and then the arrays.

use std::rc::Rc;

use warpscope_watch::Cell;
use warpscope_watch::view::MemoryView;

use super::fragments;
use crate::canvas::painter::{Align, Painter, Rect};

/// All that the Memory view's canvas draws.
pub struct MemoryPicture {
    pub side: usize,
    pub memory: Rc<MemoryView>,
    pub lane: Option<u32>,
    pub cell: Option<Cell>,
}

pub fn access_colour(writes: bool) -> &'static str {
    if writes { "write" } else { "read" }
}

impl MemoryPicture {
    pub fn draw(&self, painter: &mut Painter) {
        let memory = &self.memory;
        let em = painter.em;
        let start = -painter.scroll;
        let top = fragments::draw(painter, &memory.fragments, self.side, self.lane, start);
        // The space for the accesses is always there, so that the arrays stay where they are.
        self.draw_accesses(painter, top);

        let mut y = top + 11.0 * em;
        painter.fill(Rect::new(0.0, y - 0.3 * em, painter.width, 1.0), 0.0, "border");
        for array in &memory.arrays {
            y = self.draw_array(painter, array, y) + 0.7 * em;
        }
        painter.content_height = y - start;
    }

    /// Where there is no room for all accesses, the wasteful ones are shown.
    fn draw_accesses(&self, painter: &mut Painter, top: f64) {
        let em = painter.em;
        let room = (painter.width / (17.0 * em)).max(1.0) as usize;
        let mut shown: Vec<_> = self.memory.accesses.iter().collect();
        while shown.len() > room {
            shown.remove(shown.iter().position(|access| !access.is_wasteful).unwrap_or(0));
        }

        let width = (painter.width - em) / shown.len().max(1) as f64;
        for (index, access) in shown.iter().enumerate() {
            let area = Rect::new(em + index as f64 * width, top + 0.4 * em, width - em, 10.0 * em);
            self.draw_access(painter, access, area);
        }
        if shown.is_empty() {
            let text = "This step uses no shared or global memory.";
            painter.text(text, (painter.width / 2.0, top + 5.0 * em), Align::Centre, "muted");
        }
    }
}
