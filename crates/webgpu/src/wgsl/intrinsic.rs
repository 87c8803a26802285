//! Atomics, barriers, warp operations and `printf`.

use std::collections::BTreeSet;

use warpscope_lang::intrinsic::{
    AtomicOp, BarrierKind, Collective, DeviceCall, Intrinsic, LibraryFunction,
};
use warpscope_lang::ir::Expr;
use warpscope_lang::ops::Op;

use super::call::FunctionTranslator;
use super::expression::has_effects;
use super::value::{ShaderValue, WgslType, call};
use super::{LogSite, Result, library};

impl FunctionTranslator<'_, '_> {
    pub fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[Expr],
        expr: &Expr,
    ) -> Result<ShaderValue> {
        match intrinsic {
            Intrinsic::Math(function) => self.math(function, arguments, expr),
            Intrinsic::Atomic(atomic, _) => self.atomic(atomic, arguments, expr),
            Intrinsic::Barrier(kind) => self.barrier(kind, arguments),
            Intrinsic::Collective(kind) if kind.is_on_matrices() => {
                self.module.refuse("WebGPU has no tensor cores", "multiply the tiles with loops")
            }
            Intrinsic::PairAsWord => {
                Ok(ShaderValue::new(self.value(&arguments[0])?.word(0), WgslType::U32))
            }
            Intrinsic::WordAsPair => {
                let word = self.value(&arguments[0])?.to(WgslType::U32);
                Ok(ShaderValue::of_words([word].into_iter(), WgslType::Words(1)))
            }
            Intrinsic::Collective(kind) => self.collective(kind, arguments),
            Intrinsic::ActiveMask => Ok(self.for_all("active_mask()", WgslType::U32)),
            Intrinsic::Library(LibraryFunction::Printf) => self.print(arguments),
            Intrinsic::Library(LibraryFunction::AssertFailed | LibraryFunction::Trap) => {
                let site = self.module.site(LogSite::Stop {
                    reason: "this assertion failed on the GPU",
                    hint: "the simulator can show why",
                });
                self.out.line(&format!("stop({site});"));
                Ok(ShaderValue::nothing())
            }
            Intrinsic::Fence(_) => self.module.refuse(
                "WebGPU has no fences, so one thread cannot hand data to another \
                 through a flag or a lock",
                "use `__syncthreads()` within a block, and a second launch between blocks",
            ),
            Intrinsic::Library(LibraryFunction::RequireCooperativeLaunch) => self.module.refuse(
                "WebGPU has no barrier for the whole grid",
                "end the kernel here, and do the rest in a second launch",
            ),
            Intrinsic::Library(LibraryFunction::Device(function)) => {
                let (message, hint) = missing_hardware(function);
                self.module.refuse(message, hint)
            }
            Intrinsic::Clock => {
                self.module.refuse("a shader has no clock", "time the whole launch with events")
            }
            _ => self.module.refuse(
                "a shader cannot call this",
                "allocate memory on the host, and pass a pointer",
            ),
        }
    }

    fn barrier(&mut self, kind: BarrierKind, arguments: &[Expr]) -> Result<ShaderValue> {
        if matches!(kind, BarrierKind::Plain) {
            self.out.for_all("syncthreads();");
            if std::mem::take(&mut self.needs_storage_barrier) {
                self.out.for_all("storageBarrier();");
            }
            return Ok(ShaderValue::nothing());
        }

        let vote = self.value(&arguments[0])?;
        let vote = self.keep(vote).to(WgslType::Bool);
        let text = match kind {
            BarrierKind::And => format!("u32(syncthreads_count(!{vote}) == 0u)"),
            BarrierKind::Or => format!("min(syncthreads_count({vote}), 1u)"),
            _ => format!("syncthreads_count({vote})"),
        };
        Ok(self.for_all(&text, WgslType::U32))
    }

    fn atomic(&mut self, atomic: AtomicOp, arguments: &[Expr], expr: &Expr) -> Result<ShaderValue> {
        let adds_halves = matches!(atomic, AtomicOp::Update(Op::AddF16 | Op::AddB16));
        if expr.ty.size() != Some(4) && !adds_halves {
            return self.module.refuse(
                "WebGPU's atomics are all 32 bits wide",
                "use `int`, `unsigned` or `float`",
            );
        }
        let verb = match atomic {
            AtomicOp::Update(op) if expr.ty.size() == Some(2) => {
                format!("atomic_{}_one", library::name_of(op))
            }
            AtomicOp::Update(op) => format!("atomic_{}", library::name_of(op)),
            AtomicOp::Exchange => "atomic_exchange".into(),
            AtomicOp::CompareAndSwap => "atomic_swap".into(),
        };

        let mut address = self.address(&arguments[0])?;
        if arguments[1..].iter().any(has_effects) {
            self.keep_address(&mut address);
        }
        let operands =
            self.values(&arguments[1..])?.into_iter().map(|value| value.to(WgslType::U32));
        let site = self.module.site(LogSite::Stop {
            reason: "so many threads contend for this atomic that it was stopped; \
                     WebGPU can only do it by retrying",
            hint: "add up within each block first",
        });
        let texts: Vec<_> =
            [address.pointer("at")].into_iter().chain(operands).chain([site]).collect();
        Ok(self.keep(ShaderValue::new(call(&address.space.function(&verb), &texts), WgslType::U32)))
    }

    /// Writes a warp operation. A warp is 32 consecutive threads, whatever the adapter's own
    /// subgroups are.
    fn collective(&mut self, kind: Collective, arguments: &[Expr]) -> Result<ShaderValue> {
        let values: Vec<_> =
            self.values(arguments)?.into_iter().map(|value| self.keep(value)).collect();
        let site = self.module.site(LogSite::Stop {
            reason: "the mask names lanes that are on another path, \
                     and through WebGPU lanes can only meet at the same call",
            hint: "make the call outside the branch, or name only the lanes that took it",
        });
        let mask = values[0].to(WgslType::U32);
        let given = values.get(1).cloned().unwrap_or_else(ShaderValue::nothing);

        let mut words = Vec::new();
        for index in 0..given.ty.words() {
            let word = given.word(index);
            let is_vote = matches!(kind, Collective::Ballot | Collective::Any | Collective::All);
            let vote = if is_vote { given.to(WgslType::Bool) } else { "false".into() };
            self.out.for_all(&format!("meet({mask}, {word}, {vote}, {site});"));
            let shuffle =
                |name| call(name, &[values[2].to(WgslType::U32), values[3].to(WgslType::U32)]);
            let result = match kind {
                Collective::SyncWarp => {
                    self.out.for_all("storageBarrier();");
                    return Ok(ShaderValue::nothing());
                }
                Collective::Shuffle => shuffle("shuffle"),
                Collective::ShuffleUp => shuffle("shuffle_up"),
                Collective::ShuffleDown => shuffle("shuffle_down"),
                Collective::ShuffleXor => shuffle("shuffle_xor"),
                Collective::Ballot => "ballot()".into(),
                Collective::Any => "u32(ballot() != 0u)".into(),
                Collective::All => "u32(ballot() == peers)".into(),
                Collective::MatchAny => format!("matching({word})"),
                Collective::Tile | Collective::Transpose | Collective::Multiply(_) => {
                    unreachable!("operations on matrices are refused")
                }
                Collective::Reduce(op) => self.reduce_peers(op)?,
            };
            words.push(self.keep(ShaderValue::new(result, WgslType::U32)).text);
        }

        if matches!(kind, Collective::MatchAny) {
            return Ok(ShaderValue::new(format!("({})", words.join(" & ")), WgslType::U32));
        }
        let ty = if given.ty == WgslType::Wide { WgslType::Wide } else { WgslType::U32 };
        Ok(ShaderValue::of_words(words.into_iter(), ty))
    }

    /// Combines the words of the lanes that have just met, and names the variable with the total.
    fn reduce_peers(&mut self, op: Op) -> Result<String> {
        let total = self.temporary(WgslType::U32);
        self.out.line(&format!("{} = from_lane(firstTrailingBit(peers));", total.text));
        self.out.open("for (var rest = peers & (peers - 1u); rest != 0u; rest &= rest - 1u)");
        let next = ShaderValue::new("from_lane(firstTrailingBit(rest))", WgslType::U32);
        let combined = self.apply(op, vec![total.clone(), next])?.to(WgslType::U32);
        self.out.line(&format!("{} = {combined};", total.text));
        self.out.close(BTreeSet::new());
        Ok(total.text)
    }

    /// Logs the arguments, for the host to format.
    fn print(&mut self, arguments: &[Expr]) -> Result<ShaderValue> {
        let values = self.values(arguments)?;
        let types = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let site = self.module.site(LogSite::Print(types));
        self.out.line(&format!("begin_print({site}, {}u);", values.len()));
        for value in &values {
            self.out.line(&format!("print({});", value.to(WgslType::Wide)));
        }
        Ok(ShaderValue::constant(values.len() as u64 - 1, WgslType::I32))
    }
}

/// Why a shader cannot do this, and what to do instead.
fn missing_hardware(function: DeviceCall) -> (&'static str, &'static str) {
    use DeviceCall::*;
    match function {
        StartCopy | CommitCopies | AwaitCopies | AwaitCopiesOf => (
            "WebGPU has no asynchronous copies, and no `cuda::barrier`",
            "copy with an assignment, and call `__syncthreads()`",
        ),
        LocateTexel | Sample => {
            ("texture objects do not run on WebGPU", "read the memory through a pointer")
        }
        SmNumber | SmCount | DynamicSharedBytes | WarpSlot | Nanoseconds => {
            ("a shader cannot tell where or when it runs", "leave out this special register")
        }
        CreateStream | LastError => {
            ("on WebGPU a kernel cannot launch a kernel", "launch it from the host")
        }
    }
}
