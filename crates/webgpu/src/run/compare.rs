//! The GPU's buffers against the simulator's.

use std::collections::BTreeMap;

use warpscope_lang::ir::Space;
use warpscope_lang::types::{Scalar, Type};
use warpscope_sim::code::Code;
use warpscope_sim::device::Launch;
use warpscope_sim::finding::Kind;
use warpscope_sim::memory::{Heap, Pointer, Region};
use warpscope_sim::report::{BufferCheck, FindingReport};
use warpscope_watch::{cells_of, number_kind, widened};

/// The objects that kernels have a name for, and the kind of number in each.
pub struct Arrays(BTreeMap<usize, (String, Scalar)>);

fn array(name: &str, element: &Type) -> (String, Scalar) {
    (name.into(), cells_of(element).0)
}

impl Arrays {
    pub fn of_globals(code: &Code) -> Self {
        let globals = code.program.globals.iter().enumerate();
        let written =
            globals.filter(|(_, global)| matches!(global.space, Space::Device | Space::Managed));
        Self(written.map(|(id, global)| (id, array(&global.name, &global.ty))).collect())
    }

    pub fn add_arguments(&mut self, code: &Code, launch: &Launch) {
        for (parameter, words) in launch.arguments_of(&code.program.functions[launch.kernel]) {
            if let Some(element) = parameter.ty.pointee()
                && let pointer = Pointer::of_words(words)
                && pointer.region() == Region::Heap
            {
                self.0.entry(pointer.object()).or_insert_with(|| array(&parameter.name, element));
            }
        }
    }

    pub fn compare(
        &self,
        simulated: &Heap,
        real: &Heap,
        findings: &[FindingReport],
    ) -> Vec<BufferCheck> {
        let has = |kind| findings.iter().any(|finding| finding.kind == kind);
        let check = |(&object, (name, scalar)): (&usize, &(String, Scalar))| {
            let (ours, theirs) =
                (&simulated.objects.get(object)?.buffer, &real.objects.get(object)?.buffer);
            let width = scalar.size() as u32;
            let length = ours.size().min(theirs.size()) / width;
            let text = |bits| number_kind(*scalar).text(widened(bits, *scalar), 9);
            // What the program never wrote may be anything, and NaNs differ between processors.
            let mut differences = (0..length).filter_map(|index| {
                let (ours, theirs) =
                    (ours.value(index * width, width)?, theirs.value(index * width, width)?);
                let is_nan = |bits| scalar.is_float() && number_kind(*scalar).value(bits).is_nan();
                (ours != theirs && !(is_nan(ours) && is_nan(theirs)))
                    .then_some((index, ours, theirs))
            });
            let cause = match () {
                _ if has(Kind::Race) => "the race that the simulator found",
                _ if has(Kind::Uninitialized) => "the uninitialised value that the simulator found",
                _ if scalar.is_float() => {
                    "float accuracy: a GPU may fuse, reorder or approximate operations"
                }
                _ => "the order of atomics, or float accuracy on the way",
            };
            let first = differences.next().map(|(index, ours, theirs)| {
                let (ours, theirs) = (text(ours), text(theirs));
                format!(
                    "`{name}[{index}]` is {theirs} here and {ours} in the simulator. \
                     The likely cause is {cause}."
                )
            });
            let differing = u32::from(first.is_some()) + differences.count() as u32;
            (length > 0).then(|| BufferCheck { name: name.clone(), length, differing, first })
        };
        self.0.iter().filter_map(check).collect()
    }
}
