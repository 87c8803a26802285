//! Something for each instruction that can run on the GPU.

use crate::code::{Code, Pc};

#[derive(Clone)]
pub struct Table<T> {
    first: Pc,
    entries: Vec<T>,
}

impl<T: Clone + Default> Table<T> {
    pub fn new(code: &Code) -> Self {
        let first = code.first_device_pc;
        Self { first, entries: vec![T::default(); code.instructions.len() - first as usize] }
    }

    #[inline(always)]
    pub fn of(&mut self, pc: Pc) -> &mut T {
        &mut self.entries[(pc - self.first) as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = (Pc, &T)> {
        (self.first..).zip(&self.entries)
    }
}
