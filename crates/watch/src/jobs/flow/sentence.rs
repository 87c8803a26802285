//! Says what the Flow view shows.

use warpscope_sim::explain::{capitalized, count, listed};
use warpscope_sim::gpu::WARP_SIZE;
use warpscope_sim::sorted;

use super::ShownFlow;
use super::graph::ValueNode;
use crate::arrays::NamedArray;

/// Names cells, as in "`in[0]` to `in[11]`", or counts them if they are scattered.
fn cells(array: &NamedArray, cells: &[u32]) -> String {
    let name = |cell: &u32| format!("`{}`", array.name_of(*cell));
    match cells {
        [first, _, .., last] if (last - first) as usize + 1 == cells.len() => {
            format!("{} to {}", name(first), name(last))
        }
        [_] | [_, _] | [_, _, _] => listed(&cells.iter().map(name).collect::<Vec<_>>()),
        _ => format!("{} of `{}`", count(cells.len() as u64, "cell"), array.name),
    }
}

impl ShownFlow<'_> {
    pub(super) fn sentence(&self) -> String {
        let mut text = match self.traced.first() {
            Some(&chosen) => self.of_cell(self.recorder.graph.node(chosen)),
            None => self.of_whole(),
        };
        if self.table.is_cut_short {
            text += " Only the beginning is drawn.";
        }
        text
    }

    fn of_whole(&self) -> String {
        let graph = &self.recorder.graph;
        let written =
            || self.shown.iter().map(|&row| self.table.rows[row].key).filter(|key| key.level > 0);
        let mut arrays = sorted(written().map(|key| key.array));
        arrays.dedup();
        let names: Vec<_> = arrays
            .iter()
            .map(|&array| format!("`{}`", graph.arrays[array as usize].name))
            .collect();
        let mut stages: Vec<_> = written().map(|key| key.stage).collect();
        stages.dedup();

        let block = format!("block {}", self.scene.grid.launch().grid.name(self.scene.watch.block));
        let stages = stages.len() as u64;
        if names.is_empty() {
            return format!("{} writes no shared or global memory.", capitalized(&block));
        }
        let what = if !self.recorder.is_by_launch() {
            format!("In {}, {block} writes", count(stages, "barrier phase"))
        } else if self.recorder.is_partial {
            format!("Over {stages} of the launches, {block} writes")
        } else if stages == 1 {
            "One launch writes".into()
        } else {
            format!("{stages} launches write")
        };
        format!("{what} {}. Click a cell to see which inputs made it.", listed(&names))
    }

    fn of_cell(&self, node: &ValueNode) -> String {
        let graph = &self.recorder.graph;
        let array = &graph.arrays[node.row.array as usize];
        let value = node.bits.map_or("no value".into(), |bits| array.text(bits, 6));
        let subject = format!("`{}` = {value}", array.name_of(node.cell));
        let Some(writer) = node.writer else { return format!("{subject} was found there.") };

        let found =
            || self.traced.iter().map(|&id| graph.node(id)).filter(|node| node.writer.is_none());
        let of_array = |(index, array): (u32, &NamedArray)| {
            let mut own =
                sorted(found().filter(|node| node.row.array == index).map(|node| node.cell));
            own.dedup();
            (!own.is_empty()).then(|| cells(array, &own))
        };
        let sources: Vec<_> = (0..).zip(&graph.arrays).filter_map(of_array).collect();
        let origin = match &sources[..] {
            [] => "comes from no cell in memory".into(),
            _ => format!("is made of {}", listed(&sources)),
        };

        let warp = writer.moment.warp;
        let launch = self.recorder.launch_shapes.iter().find(|launch| launch.index == warp.launch);
        let thread = warp.warp as usize * WARP_SIZE + usize::from(writer.lane);
        let who = launch
            .map_or(String::new(), |launch| capitalized(&launch.thread_name(warp.block, thread)));
        let when = if self.recorder.is_by_launch() {
            format!(", in launch {}", warp.launch)
        } else {
            String::new()
        };
        format!(
            "{subject} {origin}. {who} writes it on {}{when}.",
            self.scene.code.place(writer.pc)
        )
    }
}
