//! What orders the work of streams, what overlaps, and cooperative launches.

#![cfg(test)]

mod support;

use support::{kinds, run};
use warpscope_sim::finding::FindingKind;
use warpscope_sim::report::Report;

/// Runs statements that have the streams `a` and `b`, an `event`, and `device` and `pinned` arrays.
fn with_streams(flags: &str, statements: &str) -> Report {
    run(&format!(
        "__global__ void put(int *p) {{ p[threadIdx.x] = 1; }}
        __global__ void add(int *p) {{ p[threadIdx.x] += 1; }}
        __global__ void count(int *p) {{ atomicAdd(p, 1); }}
        __global__ void busy() {{ long start = clock64(); while (clock64() - start < 150000) {{}} }}
        int main() {{
            const int bytes = 1 << 20;
            cudaStream_t a, b;
            cudaStreamCreateWithFlags(&a, {flags});
            cudaStreamCreateWithFlags(&b, {flags});
            cudaEvent_t event;
            cudaEventCreate(&event);
            int *device, *pinned;
            cudaMalloc(&device, bytes);
            cudaMallocHost(&pinned, bytes);
            memset(pinned, 0, bytes);
            cudaMemset(device, 0, bytes);
            cudaDeviceSynchronize();
            {statements}
            cudaDeviceSynchronize();
        }}"
    ))
}

fn findings(statements: &str) -> Vec<FindingKind> {
    kinds(&with_streams("cudaStreamDefault", statements))
}

const PUT_IN_A: &str = "put<<<1, 32, 0, a>>>(device);";
const ADD_IN_B: &str = "add<<<1, 32, 0, b>>>(device);";

#[test]
fn work_in_different_streams_races() {
    let download = "cudaMemcpyAsync(pinned, device, 128, cudaMemcpyDeviceToHost, b);";
    let upload = "cudaMemcpyAsync(device, pinned, 128, cudaMemcpyHostToDevice, a);";
    for (first, second) in [(PUT_IN_A, ADD_IN_B), (PUT_IN_A, download), (upload, ADD_IN_B)] {
        let found = findings(&format!("{first}\n{second}"));
        assert_eq!(found.first(), Some(&FindingKind::Race), "{first} {second}");
    }
}

#[test]
fn streams_may_share_an_array_or_an_atomic_counter() {
    assert_eq!(findings("put<<<1, 8, 0, a>>>(device); put<<<1, 8, 0, b>>>(device + 8);"), []);
    assert_eq!(findings("count<<<1, 8, 0, a>>>(device); count<<<1, 8, 0, b>>>(device);"), []);
}

#[test]
fn events_and_waits_order_streams() {
    for between in [
        "cudaEventRecord(event, a); cudaStreamWaitEvent(b, event);",
        "cudaEventRecord(event, a); cudaEventSynchronize(event);",
        "cudaStreamSynchronize(a);",
        "cudaDeviceSynchronize();",
    ] {
        assert_eq!(findings(&format!("{PUT_IN_A} {between} {ADD_IN_B}")), [], "{between}");
    }
}

#[test]
fn an_event_covers_only_the_work_before_it() {
    let early = "cudaEventRecord(event, a);";
    let found = findings(&format!("{early} {PUT_IN_A} cudaStreamWaitEvent(b, event); {ADD_IN_B}"));
    assert_eq!(found.first(), Some(&FindingKind::Race));
}

#[test]
fn the_default_stream_orders_only_blocking_streams() {
    let statements = format!("{PUT_IN_A} add<<<1, 32>>>(device);");
    assert_eq!(findings(&statements), []);
    let found = kinds(&with_streams("cudaStreamNonBlocking", &statements));
    assert_eq!(found.first(), Some(&FindingKind::Race));
}

#[test]
fn waiting_for_the_wrong_stream_does_not_protect_the_host() {
    let after_waiting_for = |stream: &str| {
        findings(&format!(
            "{PUT_IN_A} cudaMemcpyAsync(pinned, device, 128, cudaMemcpyDeviceToHost, a);
            cudaStreamSynchronize({stream});
            printf(\"%d\", pinned[0]);"
        ))
    };
    assert_eq!(after_waiting_for("a"), []);
    assert_eq!(after_waiting_for("b"), [FindingKind::Race]);
}

#[test]
fn a_copy_overlaps_a_kernel_in_another_stream() {
    let milliseconds = |statements: &str| -> f64 {
        let timed = format!(
            "cudaEvent_t stop;
            cudaEventCreate(&stop);
            {PUT_IN_A} cudaDeviceSynchronize();
            cudaEventRecord(event);
            {statements}
            cudaEventRecord(stop);
            cudaEventSynchronize(stop);
            float time;
            cudaEventElapsedTime(&time, event, stop);
            printf(\"%f\", time);"
        );
        with_streams("cudaStreamDefault", &timed).stdout.parse().unwrap()
    };
    let copy = "cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyHostToDevice, a);";
    let alone = [milliseconds(copy), milliseconds("busy<<<1, 1, 0, b>>>();")];
    let in_turn = milliseconds(&format!("{copy} busy<<<1, 1, 0, a>>>();"));
    let together = milliseconds(&format!("{copy} busy<<<1, 1, 0, b>>>();"));
    assert!((in_turn / (alone[0] + alone[1]) - 1.0).abs() < 0.1, "{in_turn} for {alone:?}");
    assert!((together / alone[0].max(alone[1]) - 1.0).abs() < 0.1, "{together} for {alone:?}");
}

/// Prints the status of a launch whose kernel has a `grid.sync()`.
fn launch_grid(launch: &str) -> Report {
    run(&format!(
        "__global__ void meet() {{ cooperative_groups::this_grid().sync(); }}
        int main() {{
            {launch};
            int launched = cudaGetLastError();
            printf(\"%d %d\", launched, cudaDeviceSynchronize() != cudaSuccess);
        }}"
    ))
}

#[test]
fn a_grid_can_synchronise_only_in_a_cooperative_launch() {
    let report = launch_grid("meet<<<2, 32>>>()");
    assert_eq!((&*report.stdout, kinds(&report)), ("0 1", vec![FindingKind::InvalidLaunch]));
}

/// An H100 takes 264 blocks of 1,024 threads, and answers one more with error 720.
#[test]
fn a_cooperative_launch_must_fit_at_once() {
    let launch = |blocks| {
        launch_grid(&format!("cudaLaunchCooperativeKernel((void *)meet, {blocks}, 1024, NULL)"))
    };
    let fitting = launch(264);
    let larger = launch(265);
    assert_eq!((&*fitting.stdout, kinds(&fitting)), ("0 0", vec![]));
    assert_eq!((&*larger.stdout, kinds(&larger)), ("720 0", vec![FindingKind::InvalidLaunch]));
}

/// With a cost for each other stream, this would take minutes.
#[test]
fn twenty_thousand_streams_are_quick_and_still_checked() {
    let report = run("__global__ void put(int *p, int *common) { *p = *common; }
        cudaStream_t streams[20000];
        int main() {
            int *cells, count = 0;
            cudaMalloc(&cells, 4 * 20001);
            cudaMemset(cells, 0, 4 * 20001);
            for (auto &stream : streams) {
                cudaStreamCreate(&stream);
                put<<<1, 1, 0, stream>>>(cells + ++count, cells);
            }
            put<<<1, 1, 0, streams[0]>>>(cells + count, cells);
            for (auto stream : streams) cudaStreamSynchronize(stream);
        }");
    assert_eq!((kinds(&report), report.findings[0].count), (vec![FindingKind::Race], 1));
}
