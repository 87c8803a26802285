//! Compares the GPU's buffers with the simulator's.

use std::collections::BTreeMap;

use warpscope_lang::ir::GlobalSpace;
use warpscope_lang::types::{Scalar, Type};
use warpscope_sim::code::Code;
use warpscope_sim::device::Launch;
use warpscope_sim::finding::FindingKind;
use warpscope_sim::memory::{Heap, Object, Pointer, PointerRegion};
use warpscope_sim::report::{BufferCheck, FindingReport};
use warpscope_watch::{cells_of, number_kind, widened};

/// Enough digits to tell any two floats apart.
const SHOWN_DIGITS: usize = 9;

/// The heap objects that kernels have a name for, by their number.
pub struct NamedArrays(BTreeMap<usize, ComparedArray>);

/// What a kernel calls an object, and the kind of number in it.
struct ComparedArray {
    name: String,
    scalar: Scalar,
}

impl NamedArrays {
    pub fn of_globals(code: &Code) -> Self {
        let globals = code.program.globals.iter_enumerated();
        let written = globals.filter(|(_, global)| {
            matches!(global.space, GlobalSpace::Device | GlobalSpace::Managed)
        });
        Self(
            written
                .map(|(id, global)| (id.index(), ComparedArray::new(&global.name, &global.ty)))
                .collect(),
        )
    }

    pub fn add_arguments(&mut self, code: &Code, launch: &Launch) {
        for (parameter, words) in launch.arguments_of(&code.program.functions[launch.kernel]) {
            if let Some(element) = parameter.ty.pointee()
                && let pointer = Pointer::of_words(words)
                && pointer.region() == PointerRegion::Heap
            {
                let array = || ComparedArray::new(&parameter.name, element);
                self.0.entry(pointer.object()).or_insert_with(array);
            }
        }
    }

    pub fn compare(
        &self,
        simulated: &Heap,
        real: &Heap,
        findings: &[FindingReport],
    ) -> Vec<BufferCheck> {
        let check = |(&object, array): (&usize, &ComparedArray)| {
            array.compare(simulated.objects.get(object)?, real.objects.get(object)?, findings)
        };
        self.0.iter().filter_map(check).collect()
    }
}

impl ComparedArray {
    fn new(name: &str, element: &Type) -> Self {
        Self { name: name.into(), scalar: cells_of(element).0 }
    }

    /// Counts the elements that differ, and describes the first. An empty array gives `None`.
    fn compare(
        &self,
        simulated: &Object,
        real: &Object,
        findings: &[FindingReport],
    ) -> Option<BufferCheck> {
        let Self { name, scalar } = self;
        let width = scalar.size() as u32;
        let length = simulated.buffer.size().min(real.buffer.size()) / width;
        let is_nan = |bits| scalar.is_float() && number_kind(*scalar).value(bits).is_nan();
        let text = |bits| number_kind(*scalar).text(widened(bits, *scalar), SHOWN_DIGITS);

        let mut differing = 0;
        let mut first = None;
        for index in 0..length {
            // What the program never wrote may be anything, and NaNs differ between processors.
            if let Some(expected) = simulated.buffer.value(index * width, width)
                && let Some(found) = real.buffer.value(index * width, width)
                && expected != found
                && !(is_nan(expected) && is_nan(found))
            {
                differing += 1;
                first.get_or_insert_with(|| {
                    format!(
                        "`{name}[{index}]` is {} here and {} in the simulator. \
                         The likely cause is {}.",
                        text(found),
                        text(expected),
                        self.likely_cause(findings)
                    )
                });
            }
        }
        (length > 0).then(|| BufferCheck { name: name.clone(), length, differing, first })
    }

    fn likely_cause(&self, findings: &[FindingReport]) -> &'static str {
        let has = |kind| findings.iter().any(|finding| finding.kind == kind);
        if has(FindingKind::Race) {
            "the race that the simulator found"
        } else if has(FindingKind::Uninitialized) {
            "the uninitialised value that the simulator found"
        } else if self.scalar.is_float() {
            "float accuracy: a GPU may fuse, reorder or approximate operations"
        } else {
            "the order of atomics, or float accuracy on the way"
        }
    }
}
