//! What a whole warp does with matrices: it meets at a tile, turns one, or has a tensor core
//! multiply two.

use warpscope_lang::intrinsic::{Collective, TensorFactors};

use super::exchange_at;
use super::tensor_core;
use crate::code::Pc;
use crate::device::execute::Execution;
use crate::event::Event;
use crate::exec::{Row, UndefinedMark, lanes_where, write_lanes};
use crate::explain::{capitalized, count, lane_list};
use crate::finding::{Explanation, FindingKind};
use crate::gpu::WARP_SIZE;
use crate::memory::Pointer;

const MOST_OPERANDS: usize = 10;
/// A tile, and each of its rows, starts at a multiple of this many bytes.
const TILE_ALIGNMENT: u32 = 16;

/// Some registers of the lanes that meet, which may come from several paths.
#[derive(Default)]
struct MatrixOperands {
    words: [Row<WARP_SIZE>; MOST_OPERANDS],
    marks: [UndefinedMark; MOST_OPERANDS],
}

/// The registers that the lanes of a meeting get back.
#[derive(Default)]
struct MatrixResults {
    words: [Row<WARP_SIZE>; 4],
    marks: [UndefinedMark; 4],
}

impl Execution<'_, '_> {
    pub(super) fn meet_over_matrices(&mut self, kind: Collective, present: u32) {
        let (mut operands, pc) = self.gather(present);
        if present != u32::MAX {
            self.report_missing_lanes(pc, present);
        }
        match kind {
            Collective::Multiply(factors) => {
                self.check_sum_is_filled(&mut operands, pc);
                self.scatter(&product(factors, &operands), present);
            }
            Collective::Transpose => self.scatter(&transposed(&operands), present),
            _ => self.check_tile(&operands, pc, present),
        }
        if kind.orders_memory() {
            let event =
                Event::WarpSync { slot: self.block.slot, warp: self.number, lanes: present };
            self.context.observer.on(&event);
        }
    }

    /// Collects the operands of the lanes that meet, and the user's instruction at which they do.
    fn gather(&mut self, present: u32) -> (MatrixOperands, Pc) {
        let code = self.context.code;
        let warp = &mut *self.warp;
        let mut operands = MatrixOperands::default();
        let mut pc = self.user_pc;
        for path in warp.paths.others.iter().filter(|path| path.mask & present != 0) {
            pc = warp.paths.user_pc(path, code);
            for (index, register) in exchange_at(path, code).value.iter().enumerate() {
                let mark = warp.threads.marks.get(path.at.base, register).within(path.mask);
                operands.marks[index] = operands.marks[index].or(mark);
                let registers = warp.threads.registers(path.at.base, self.constants);
                write_lanes(&mut operands.words[index], registers.row(register), path.mask);
            }
        }
        (operands, pc)
    }

    fn scatter(&mut self, results: &MatrixResults, present: u32) {
        let warp = &mut *self.warp;
        for path in warp.paths.others.iter().filter(|path| path.mask & present != 0) {
            let base = path.at.base;
            for (index, register) in exchange_at(path, self.context.code).result.iter().enumerate()
            {
                let mut registers = warp.threads.registers(base, self.constants);
                registers.write(register, &results.words[index], path.mask);
                warp.threads.marks.set(base + register.0, path.mask, results.marks[index]);
            }
        }
    }

    #[cold]
    fn report_missing_lanes(&mut self, pc: Pc, present: u32) {
        let code = self.context.code;
        self.fault(FindingKind::WarpMask, &[pc], present, &|who| {
            let message = format!(
                "The warp of {who} runs `{}` without {}. A tile is spread over all 32 lanes, so \
                 part of it is missing.",
                code.quote(pc),
                lane_list(!present)
            );
            let hint = "Give a block a multiple of 32 threads, and let a warp skip this only as a \
                whole.";
            Explanation::new(message, hint)
        });
    }

    /// An accumulator without any value is reported here, where the cause is plain, and only here.
    fn check_sum_is_filled(&mut self, operands: &mut MatrixOperands, pc: Pc) {
        let code = self.context.code;
        let [.., sum0, sum1, sum2, sum3] = &mut operands.marks;
        if sum0.lanes & sum1.lanes != u32::MAX {
            return;
        }
        for mark in [sum0, sum1, sum2, sum3] {
            *mark = UndefinedMark::default();
        }
        self.fault(FindingKind::Uninitialized, &[pc], u32::MAX, &|_| {
            let message =
                format!("`{}` adds to an accumulator that has no value yet.", code.quote(pc));
            Explanation::new(
                message,
                "Call `fill_fragment` on it first. A fragment does not start as zeros.",
            )
        });
    }

    fn check_tile(&mut self, operands: &MatrixOperands, pc: Pc, present: u32) {
        let code = self.context.code;
        let [low, high, stride, ..] = &operands.words;
        let first = present.trailing_zeros() as usize;
        let place = |lane: usize| [low[lane], high[lane], stride[lane]];
        let differing = lanes_where::<WARP_SIZE>(|lane| place(lane) != place(first)) & present;
        self.fault(FindingKind::WarpMask, &[pc], differing, &|who| {
            let message = format!(
                "{} gives `{}` another tile than lane {first} of its warp does. The 32 lanes work \
                 on one tile together.",
                capitalized(who),
                code.quote(pc)
            );
            let hint = "Choose the tile by the warp's number, such as `threadIdx.x / 32`, and not \
                by the thread's.";
            Explanation::new(message, hint)
        });

        let start = Pointer::of_words(&place(first)).offset() as u32;
        let stride = stride[first];
        if differing != 0 || (start | stride).is_multiple_of(TILE_ALIGNMENT) {
            return;
        }
        self.fault(FindingKind::Misaligned, &[pc], present, &|_| {
            let problem = match stride % TILE_ALIGNMENT {
                0 => format!("starts {} into its array", count(start, "byte")),
                _ => format!("has rows that are {} apart", count(stride, "byte")),
            };
            let message = format!(
                "The tile of `{}` {problem}, and tensor cores need a multiple of {TILE_ALIGNMENT}.",
                code.quote(pc)
            );
            Explanation::new(
                message,
                "Pad rows to a multiple of 8 halves or 4 floats, and start a tile at a multiple \
                 of 32 bytes.",
            )
        });
    }
}

/// Lane `4 * row + column / 2` holds the element of a row and a column.
fn transposed(operands: &MatrixOperands) -> MatrixResults {
    let mut results = MatrixResults::default();
    let mark = operands.marks[0];
    results.marks[0].origin = mark.origin;
    for lane in 0..WARP_SIZE {
        let row = lane / 4;
        for half in 0..2 {
            let column = lane % 4 * 2 + half;
            let source = 4 * column + row / 2;
            let element = operands.words[0][source] >> (row % 2 * 16) & 0xffff;
            results.words[0][lane] |= element << (16 * half);
            results.marks[0].lanes |= (mark.lanes >> source & 1) << lane;
        }
    }
    results
}

fn product(factors: TensorFactors, operands: &MatrixOperands) -> MatrixResults {
    let words = tensor_core::multiply(factors, &operands.words);
    let has_marks = operands.marks.iter().any(|mark| mark.lanes != 0);
    let mark_of = |word| {
        if has_marks { mark_of_sum(factors, operands, word) } else { UndefinedMark::default() }
    };
    MatrixResults { words, marks: std::array::from_fn(mark_of) }
}

/// A sum is undefined if anything in its row of A or its column of B is, or what it was added to.
fn mark_of_sum(factors: TensorFactors, operands: &MatrixOperands, word: usize) -> UndefinedMark {
    let [a0, a1, a2, a3, b0, b1, sums @ ..] = operands.marks;
    let (row_mark, columns) = match factors {
        TensorFactors::Doubles => (a0, word / 2..=word / 2),
        TensorFactors::HalvesIntoHalves => (if word == 0 { a0.or(a2) } else { a1.or(a3) }, 0..=1),
        _ => (if word < 2 { a0.or(a2) } else { a1.or(a3) }, word % 2..=word % 2),
    };
    let column_mark = b0.or(b1);
    let in_line = |mark: UndefinedMark, line: usize| mark.lanes >> (4 * line) & 0xf != 0;
    let by_row = lanes_where::<WARP_SIZE>(|lane| in_line(row_mark, lane / 4));
    let by_column = lanes_where::<WARP_SIZE>(|lane| {
        columns.clone().any(|column| in_line(column_mark, lane % 4 * 2 + column))
    });
    sums[word]
        .or(UndefinedMark { lanes: by_row, ..row_mark })
        .or(UndefinedMark { lanes: by_column, ..column_mark })
}
