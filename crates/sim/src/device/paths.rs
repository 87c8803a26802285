//! Divergence and reconvergence within one warp.
//!
//! A split makes one [`Path`] per direction and a [`Join`] at the branch's post-dominator. In
//! lockstep this is the classic stack: the newest path runs until it reaches its join. With
//! independent thread scheduling, a path that blocks or spins makes way for its siblings, and when
//! none of them can run, lanes parked at a join go on without the rest.

use crate::code::{Code, Pc};
use crate::exec::{CallPosition, Calls};
use crate::gpu::WARP_SIZE;

/// The `join_pc` of a path that has no join.
const NOWHERE: Pc = Pc::MAX;

/// What keeps a path from running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PathWait {
    #[default]
    None,
    /// The path polled in vain and has yielded. It runs again when nothing else can.
    Spinning,
    Barrier,
    /// At a `*_sync`, for lanes that its mask names.
    Collective,
}

/// Lanes that run together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Path {
    pub at: CallPosition,
    pub mask: u32,
    /// Where the path meets its siblings next.
    pub join: Option<usize>,
    pub wait: PathWait,
}

/// A place where the lanes of a split meet again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Join {
    /// The lanes that must arrive. Zero in an unused entry.
    pub expected: u32,
    /// The lanes that have, as the path they will become. So its position is the join's.
    pub parked: Path,
}

/// How the lanes of one warp are divided, and where they will meet again.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Paths {
    /// The path that issues next. Its mask is zero when none can.
    pub current: Path,
    /// The `pc` of the current path's join, kept here because every instruction tests it.
    join_pc: Pc,
    /// The paths that are neither current nor parked, oldest first.
    pub others: Vec<Path>,
    pub joins: Vec<Join>,
    pub calls: Calls<WARP_SIZE>,
    /// The lanes that have not exited.
    pub live: u32,
    lockstep: bool,
}

impl Paths {
    /// Starts a warp afresh, in the room that the last one had.
    pub fn reset(&mut self, entry: Pc, lanes: u32, lockstep: bool) {
        let at = CallPosition { pc: entry, ..CallPosition::default() };
        self.current = Path { at, mask: lanes, ..Path::default() };
        self.join_pc = NOWHERE;
        self.live = lanes;
        self.lockstep = lockstep;
        self.others.clear();
        self.joins.clear();
    }

    /// The innermost instruction of a path that the user wrote.
    #[inline(always)]
    pub fn user_pc(&self, path: &Path, code: &Code) -> Pc {
        self.calls.user_pc(path.at, path.mask, code)
    }

    #[inline(always)]
    pub fn can_run(&self) -> bool {
        self.current.mask != 0
    }

    /// Whether the current path is the only one.
    #[inline(always)]
    pub fn is_converged(&self) -> bool {
        self.current.mask == self.live && self.live != 0
    }

    pub fn is_lockstep(&self) -> bool {
        self.lockstep
    }

    /// The running path and the others, without those parked at joins.
    pub fn active(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&self.current).chain(self.others.iter().rev()).filter(|path| path.mask != 0)
    }

    pub fn parked(&self) -> impl Iterator<Item = &Path> {
        self.joins.iter().map(|join| &join.parked).filter(|path| path.mask != 0)
    }

    /// Moves the current path, and gives the `pc` of whichever path is current after that.
    #[inline(always)]
    pub fn go_to(&mut self, pc: Pc) -> Pc {
        self.current.at.pc = pc;
        if pc == self.join_pc {
            self.settle();
            return self.current.at.pc;
        }
        pc
    }

    /// Sends each group of the current lanes to its own place. The first group runs first.
    #[inline(always)]
    pub fn split(&mut self, groups: &[(Pc, u32)], join_pc: Pc) {
        let Path { at, mask: expected, join: outer, .. } = self.current;
        let meeting = CallPosition { pc: join_pc, ..at };
        // A loop splits again and again at the same join, and needs only one entry.
        let index = outer.filter(|&join| self.joins[join].is_at(meeting)).unwrap_or_else(|| {
            while self.joins.pop_if(|join| join.expected == 0).is_some() {}
            let parked = Path { at: meeting, join: outer, ..Path::default() };
            self.joins.push(Join { expected, parked });
            self.joins.len() - 1
        });

        self.current.mask = 0;
        for &(pc, mask) in groups.iter().rev() {
            let path = Path {
                at: CallPosition { pc, ..at },
                mask,
                join: Some(index),
                wait: PathWait::None,
            };
            if pc == join_pc {
                self.joins[index].parked.mask |= mask;
            } else if self.can_run() {
                self.others.push(std::mem::replace(&mut self.current, path));
            } else {
                self.current = path;
            }
        }

        self.join_pc = join_pc;
        if !self.can_run() {
            self.current = self.joins[index].complete().unwrap_or_default();
            self.settle();
        }
    }

    /// The current lanes leave the kernel. Call [`Self::settle`] once those who waited for them
    /// are woken.
    pub fn retire(&mut self) {
        let lanes = std::mem::take(&mut self.current).mask;
        self.live &= !lanes;
        for join in &mut self.joins {
            join.expected &= !lanes;
            self.others.extend(join.complete());
        }
    }

    /// The current lanes wait. Call [`Self::settle`] once it is known whether they must.
    pub fn block(&mut self, wait: PathWait) {
        self.others.push(Path { wait, ..std::mem::take(&mut self.current) });
    }

    /// Whether a yield would let lanes run that are not spinning themselves.
    pub fn has_others_to_run(&self) -> bool {
        !self.lockstep
            && (self.others.iter().any(|path| path.wait == PathWait::None)
                || self.parked().next().is_some())
    }

    /// Lets other lanes run instead of the current ones, which are spinning.
    pub fn yield_spinning(&mut self) {
        if !self.lockstep && self.current.mask != self.live {
            let spinning = Path { wait: PathWait::Spinning, ..std::mem::take(&mut self.current) };
            self.others.insert(0, spinning);
            self.settle();
        }
    }

    /// Lets the waiting paths that overlap `lanes` go on to their next instruction, together where
    /// they are at the same one.
    pub fn wake(&mut self, wait: PathWait, lanes: u32) {
        let mut index = 0;
        while let Some(path) = self.others.get_mut(index) {
            index += 1;
            if path.wait != wait || path.mask & lanes == 0 {
                continue;
            }
            path.wait = PathWait::None;
            path.at.pc += 1;

            let (earlier, [path, ..]) = self.others.split_at_mut(index - 1) else { continue };
            let calls = |path: &Path| self.calls.leading_to(path.at, path.mask);
            let is_twin = |other: &&mut Path| {
                other.wait == PathWait::None
                    && other.at == path.at
                    && other.join == path.join
                    && calls(other).eq(calls(path))
            };
            if let Some(twin) = earlier.iter_mut().find(is_twin) {
                twin.mask |= path.mask;
                index -= 1;
                self.others.remove(index);
            }
        }
        self.settle();
    }

    /// Parks lanes that have reached their join, and picks a path until one can issue or none is
    /// left.
    pub fn settle(&mut self) {
        while self.park() || (!self.can_run() && self.pick()) {}
        self.join_pc = self.current.join.map_or(NOWHERE, |join| self.joins[join].pc());
    }

    /// Parks the current path if it is at its join, and tells whether it was.
    #[inline(always)]
    fn park(&mut self) -> bool {
        let Path { at, join: Some(join), mask: 1.., .. } = &self.current else { return false };
        let join = &mut self.joins[*join];
        if !join.is_at(*at) {
            return false;
        }
        join.parked.mask |= self.current.mask;
        self.current = join.complete().unwrap_or_default();
        true
    }

    /// Makes another path current, and tells whether there was one that can run.
    fn pick(&mut self) -> bool {
        // In lockstep, one waiting path holds up the whole warp.
        if self.lockstep && self.others.iter().any(|path| path.wait != PathWait::None) {
            return false;
        }
        if let Some(newest) = self.others.pop_if(|path| path.wait == PathWait::None) {
            self.current = newest;
        } else if let Some(newest) =
            self.others.iter().rposition(|path| path.wait == PathWait::None)
        {
            self.current = self.others.remove(newest);
        } else if let Some(join) = self.joins.iter_mut().rfind(|join| join.parked.mask != 0) {
            join.expected &= !join.parked.mask;
            self.current = join.take_parked();
        } else if let Some(longest) =
            self.others.iter().rposition(|path| path.wait == PathWait::Spinning)
        {
            self.current = Path { wait: PathWait::None, ..self.others.remove(longest) };
        }
        self.can_run()
    }
}

impl Join {
    pub fn pc(&self) -> Pc {
        self.parked.at.pc
    }

    fn is_at(&self, at: CallPosition) -> bool {
        self.parked.at.pc == at.pc && self.parked.at.depth == at.depth
    }

    fn take_parked(&mut self) -> Path {
        Path { mask: std::mem::take(&mut self.parked.mask), ..self.parked }
    }

    /// The joined path, once nobody else is expected.
    fn complete(&mut self) -> Option<Path> {
        (self.parked.mask == self.expected && self.expected != 0).then(|| {
            self.expected = 0;
            self.take_parked()
        })
    }
}
