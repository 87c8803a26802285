//! Excuses an answer that prints a time. A seed adds delays, so each seed gives another time.

use warpscope_lang::outline::mentions;

use super::run::{LessonRun, LessonRunner};

const DEVICE_CLOCKS: [&str; 2] = ["clock", "clock64"];
const HOST_CLOCKS: [&str; 5] =
    ["cudaEventElapsedTime", "chrono", "clock", "clock_gettime", "gettimeofday"];
const STOPPED_CLOCKS: &str = "#define clock() 0L\n#define clock64() 0LL\n";

/// Whether it is only the clock that makes an answer print something else under another seed.
pub fn explains_difference(
    own_seed: &LessonRun,
    other_seed: &LessonRun,
    runner: &mut LessonRunner,
) -> bool {
    let answer = own_seed.answer.as_deref().unwrap_or_default();
    if mentions(&own_seed.file.text, &HOST_CLOCKS) {
        return true;
    }
    if !mentions(answer, &DEVICE_CLOCKS) {
        return false;
    }

    // Merely to read the clock must not excuse an answer that depends on the schedule.
    let mut output_without_time = |run: &LessonRun| {
        let answer = Some(format!("{STOPPED_CLOCKS}{answer}").into());
        let outcome = runner.outcome(&LessonRun { answer, ..run.clone() }).ok()?;
        Some(outcome.report.stdout.clone())
    };
    output_without_time(own_seed) == output_without_time(other_seed)
}
