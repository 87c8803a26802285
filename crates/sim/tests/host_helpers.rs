//! What books and NVIDIA's samples expect of the host.
#![cfg(test)]

mod support;

#[test]
fn the_samples_options_and_timers_work() {
    let report = support::run(
        r#"#include <helper_functions.h>
        int main() {
            const char *options[] = {"a.out", "--Size=12", "-quiet", "-sizes=3"};
            printf("%d %d ", getCmdLineArgumentInt(4, options, "size"), getCmdLineArgumentInt(4, options, "n"));
            printf("%d %d ", checkCmdLineFlag(4, options, "quiet"), checkCmdLineFlag(4, options, "qui"));
            StopWatchInterface *timer;
            sdkCreateTimer(&timer);
            for (int round = 0; round < 2; round++) {
                sdkStartTimer(&timer);
                usleep(30000);
                sdkStopTimer(&timer);
                usleep(30000);
            }
            printf("%.0f %.0f", sdkGetTimerValue(&timer), sdkGetAverageTimerValue(&timer));
            sdkDeleteTimer(&timer);
        }"#,
    );
    assert_eq!((report.stdout.as_str(), report.findings), ("12 0 1 0 60 30", vec![]));
}

#[test]
fn openmp_runs_on_one_thread() {
    let report = support::run(
        r#"#include <omp.h>
        int main() {
            int sum = 0;
            omp_set_num_threads(4);
            #pragma omp parallel for reduction(+ : sum)
            for (int i = 0; i < 5; i++) sum += i + omp_get_thread_num();
            printf("%d %d", sum, omp_get_num_threads());
        }"#,
    );
    assert_eq!(report.stdout, "10 1");
}

#[test]
fn the_samples_vectors_and_pictures_work() {
    let report = support::run(
        r#"#include <helper_image.h>
        #include <helper_math.h>
        int main() {
            float3 up = normalize(cross(make_float3(2, 0, 0), make_float3(make_float2(3))));
            up += 2 * clamp(make_float3(-1, 0.25f, 9), 0.0f, 1.0f) / 4;
            printf("%g %g %g ", up.x, up.y, up.z);
            float grey[] = {0, 1, 0.2f, 1}, *back = NULL;
            unsigned width, height;
            sdkSavePGM("grey.pgm", grey, 4, 1);
            sdkLoadPGM(sdkFindFilePath("grey.pgm", ""), &back, &width, &height);
            printf("%u %u %d", width, height, compareData(grey, back, 4, 0.005f, 0));
        }"#,
    );
    assert_eq!((report.stdout.as_str(), report.findings), ("0 0.125 1.5 4 1 1", vec![]));
}
