//! Host loops run many rounds at once, which nothing may show. A loop that reads a volatile
//! variable cannot, and so gives the answer to compare with.
#![cfg(test)]

mod support;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use support::{kinds, run};
use warpscope_sim::config::File;
use warpscope_sim::finding::FindingKind;
use warpscope_sim::gpu::Preset;
use warpscope_sim::{Settings, build_files};

const STATEMENTS: &[&str] = &[
    "a[i] = i % 17;",
    "a[i] += b[i];",
    "a[i] = a[i - 1] + 1;",
    "a[i] = a[i + 1] ^ 5;",
    "a[i] = a[i - 40] + i;",
    "a[i + 3] = i;",
    "a[2 * i] = b[i / 2];",
    "a[i % 7] += 1;",
    "a[0] = i;",
    "a[b[i] & 63] = i;",
    "a[i] = 3; b[i] = a[i] + 1;",
    "b[i] = rand() % 100;",
    "b[i] = a[299 - i % 300];",
    "big[i * 97] += i;",
    "big[16300 + i] = i; t += big[16290 + i];",
    "((char *)a)[i] = i;",
    "t += ((short *)a)[i];",
    "d[i] = d[i] / 3 + a[i];",
    "d[i] = sqrt((double)(i & 15));",
    "f += d[i] * 0.1f;",
    "f = fmaxf(f, a[i]);",
    "s += (long long)a[i] * (i % 7 + 1);",
    "s = s * 31 + b[i];",
    "s = i - s;",
    "t ^= a[i]; b[i] = t;",
    "b[i] = t; t += 3;",
    "b[i] = t; t += a[i];",
    "t = a[i];",
    "u = u * 1664525 + 1013904223; a[i] = u >> 20;",
    "u += u;",
    "*p++ = i;",
    "if (a[i] > 15) t++;",
    "if (a[i] > t) t = a[i];",
    "if (i > 100) u = i; else s += 2;",
    "if (i % 50 == 0) continue;",
    "if (i % 60 == 0) t += rand();",
    "if (i == 170) break;",
    "if (i % 70 == 0) printf(\"%d\\n\", t);",
    "t += 1000 / (i - 211);",
    "t += a[i * 4];",
    "if (half[i] > 0) t++;",
    "half[i] = i;",
    "{ int x; if (i < 120) x = i; a[i] = x; }",
    "a[i] = limit(b[i], 150) + limit(i, 200);",
    "b[i] = draw() + 2 * draw();",
    "s += mean(a, i);",
    "bump(a + i); bump(b);",
    "t += unset(i) > 0;",
    "t += factorial(i / 100);",
    "t += local(i);",
    "for (int k = 0; k < 12; k++) a[i + k] += k;",
    "{ float sum = 0; for (int k = 0; k < 40; k++) sum += b[k] * 0.1f * a[k + i]; d[i] = sum; }",
    "for (int k = 0; k < 40; k++) a[i] += b[k] * big[k * 300 + i];",
    "for (int k = 0; k < 40; k++) big[k * 300 + i] += b[i] + k;",
    "for (int k = 0; k < 70; k++) { t += a[k]; a[i] = k; }",
    "{ int most = 0; for (int k = 0; k < 50; k++) most += a[k * 11]; a[i] = most; }",
    "{ int n = 0; for (int k = 0; k < i / 50; k++) n += b[i - k]; b[i] = n; }",
    "for (int k = 0; k < 3; k++) f += a[i + k] * 0.3f;",
    "for (int k = 0; k < 3; k++) b[i] += rand() % 5;",
    "a[i] = 7; ((char *)a)[4 * i] = i; t += a[i];",
    "a[i] = i; a[i + 20] = 5; b[i] = a[i];",
    "a[i] -= 2 * a[150];",
    "b[i] = (a + 300)[-(int)i];",
];

const HEADS: &[&str] = &[
    "for (int i = 41; i < 240; i++)",
    "for (int i = 240; i > 41; i--)",
    "for (size_t i = 44; i <= 290; i += 3)",
];

fn program(head: &str, body: &str, is_one_by_one: bool) -> String {
    let brake = if is_one_by_one { "ignored = brake;" } else { "" };
    format!(
        "#include <cstdio>
        int a[600], b[600], big[40000]; double d[300]; volatile int brake;
        int limit(int x, int most) {{ if (x > most) return most; return x; }}
        int draw() {{ int x = rand(); return x % 10; }}
        double mean(int *p, int i) {{ double sum = limit(p[i], 9); sum += p[i + 1]; return sum / 2; }}
        void bump(int *p) {{ int old = *p; *p = old + 1; }}
        int unset(int i) {{ if (i < 130) return 1; }}
        int factorial(int n) {{ if (n < 2) return 1; return n * factorial(n - 1); }}
        int local(int i) {{ int pair[2] = {{ i, 2 }}; return pair[i & 1]; }}
        int main() {{
            int *half = (int *)malloc(1200), *p = b + 300, t = 1, ignored = 0;
            long long s = 2; unsigned u = 3; float f = 4;
            memset(half, 0, 600); memset(big, 0, sizeof big);
            for (int i = 0; i < 300; i++) {{ ignored = brake; a[i] = a[i + 300] = i % 19; b[i] = i; d[i] = i; }}
            {head} {{ {brake}
                {body}
            }}
            for (int i = 0; i < 600; i++) printf(\"%d %d %d %a\\n\", a[i], b[i], big[i * 29], d[i / 2]);
            printf(\"%lld %d %u %a %d %d\\n\", s, t, u, f, (int)(p - b), rand());
        }}"
    )
}

fn assert_alike(head: &str, body: &str) {
    let together = run(&program(head, body, false));
    let alone = run(&program(head, body, true));
    let told = |report: &warpscope_sim::report::Report| -> Vec<_> {
        report.findings.iter().map(|finding| (finding.message.clone(), finding.count)).collect()
    };
    assert_eq!(told(&together), told(&alone), "{head} {body}");
    assert_eq!(together.exit_code, alone.exit_code, "{head} {body}");
    assert!(together.stdout == alone.stdout, "{head} {body}");
}

#[test]
fn the_comparison_is_between_the_two_ways() {
    let loops = |is_one_by_one| {
        let source = File::main(&program(HEADS[0], STATEMENTS[0], is_one_by_one));
        build_files(&[source], &Settings::new(Preset::H100))
            .ok()
            .unwrap()
            .vectorized_loops
            .loops
            .len()
    };
    assert_eq!(loops(false), loops(true) + 1);
}

#[test]
fn each_statement_does_the_same() {
    for head in HEADS {
        for body in STATEMENTS {
            assert_alike(head, body);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn statements_together_do_the_same(
        head in prop::sample::select(HEADS),
        body in prop::collection::vec(prop::sample::select(STATEMENTS), 2..5),
    ) {
        assert_alike(head, &body.join("\n"));
    }
}

#[test]
fn a_loop_still_races_with_a_kernel() {
    let report = run("__managed__ int a[256];
        __global__ void k() { a[200] = 1; }
        int main() { k<<<1, 1>>>(); for (int i = 0; i < 256; i++) a[i] = 2; cudaDeviceSynchronize(); }");
    assert_eq!(kinds(&report), [FindingKind::Race]);
}
