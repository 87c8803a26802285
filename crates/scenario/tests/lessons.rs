//! The lesson format.
#![cfg(test)]

mod support;

use support::open;

use warpscope_scenario::hand_in;
use warpscope_scenario::lesson::{self, Exercise, GoalCheck, Lesson, MarkdownNode, MarkdownTag};
use warpscope_sim::config::{Config, File};

fn edited(from: &str, to: &str) -> Vec<File> {
    let mut files = open("tests/lesson");
    assert!(files[0].text.contains(from));
    files[0].text = files[0].text.replace(from, to);
    files
}

#[test]
fn numbers_and_answers_come_from_the_run() {
    let lesson = Lesson::prepare(&open("tests/lesson")).unwrap();
    assert_eq!(lesson.steps[0].prediction.as_ref().unwrap().answer, 1);
    assert_eq!(lesson.steps[1].text[0].text(), "2 warps split, and 4 of 128 threads' warps would.");
}

#[test]
fn a_lesson_is_the_same_however_it_was_saved() {
    let clean = open("tests/lesson");
    for (from, to) in [("\n", "\r\n"), ("\n", "\r"), (" ", "\u{a0}")] {
        let mut files = clean.clone();
        for file in files.iter_mut().filter(|file| from == "\n" || !file.name.ends_with(".cu")) {
            file.text = format!("\u{feff}{}", file.text.replace(from, to));
        }
        assert_eq!(lesson::named_files(&files[0]), lesson::named_files(&clean[0]), "{to:?}");
        assert_eq!(Lesson::prepare(&files), Lesson::prepare(&clean), "{to:?}");

        let handed_in = hand_in::write("Ada Byron", "int a;").replace(from, to);
        assert_eq!(
            hand_in::read(&format!("\u{feff}{handed_in}")).remove(0).unwrap().name,
            "Ada Byron"
        );
    }
}

#[test]
fn a_file_in_utf_16_is_named() {
    for index in 0..4 {
        let mut files = open("tests/lesson");
        files[index].text = files[index].text.chars().flat_map(|letter| [letter, '\0']).collect();
        let why = format!("{} is binary, or UTF-16 text; save it as UTF-8", files[index].name);
        assert_eq!(Exercise::read(&files).err(), Some(why.clone()));
        assert_eq!(Lesson::prepare(&files), Err(why));
    }
}

#[test]
fn what_does_not_hold_is_named_with_its_line() {
    let files = edited("divergent_branches = 2\n", "divergent_branches = 3\n");
    let problems = lesson::problems(&Lesson::prepare(&files).unwrap(), &files).unwrap();
    assert_eq!(problems, ["lesson.md, line 23: `divergent_branches` is 2, and should be = 3"]);
    let refusal = |from, to| Lesson::prepare(&edited(from, to)).unwrap_err();
    assert!(refusal("<= 95", "> 95").contains("exactly one option"));
    assert!(
        refusal("run: task.cu", "run: gone.cu").contains("line 6: the file `gone.cu` is missing")
    );
    assert!(refusal("{{divergent_branches}}", "{{splits}}").contains("no value `splits`"));
}

#[test]
fn text_stays_text() {
    let files = edited(
        "Odd and even lanes",
        "<script>alert(1)</script>\n\n[a](javascript:alert(1)) \
         ![b](https://example.org/b.png) [c](https://example.org)",
    );
    let text = Lesson::prepare(&files).unwrap().steps.remove(0).text;
    assert_eq!(
        text[0],
        MarkdownNode::Element(
            MarkdownTag::P,
            vec![MarkdownNode::Text("<script>alert(1)</script>\n".into())]
        )
    );
    let MarkdownNode::Element(_, parts) = &text[1] else { panic!() };
    let links = parts.iter().filter_map(|part| {
        if let MarkdownNode::Element(MarkdownTag::A(to), _) = part { Some(to) } else { None }
    });
    assert_eq!(links.collect::<Vec<_>>(), ["https://example.org"]);
}

#[test]
fn only_honest_device_code_passes() {
    let exercise = Exercise::read(&open("tests/lesson")).unwrap();
    let kernel = |body: &str| {
        format!(
            "__managed__ int out[256];\n\
             __global__ void fill(int n) {{ int i = threadIdx.x; {body} }}\n"
        )
    };
    let right = kernel("out[i] = ODD(i) + 1;");
    assert!(
        exercise
            .grade(&format!("#define ODD(i) (i % 2)\n{right}int main() {{ return 1; }}"))
            .has_passed()
    );
    let fails = |answer: String, goal: usize, why: &str| {
        let verdict = exercise.grade(&answer);
        let gives_reason = match &verdict.checks[goal] {
            GoalCheck::Failed(failure) => failure.reason.contains(why),
            _ => false,
        };
        assert!(gives_reason, "{answer}: {verdict:?}");
    };
    fails("\r\n".into(), 0, "empty");
    fails(kernel("if (i == 0) out[0] = 96;"), 1, "n=100");
    fails(kernel("out[0] += i % 2 + 1;"), 2, "race");
    fails(kernel("for (;;) out[i]++;"), 0, "too long");
    fails(
        format!("#define printf(...) puts(n == 64 ? \"sum 96\" : \"sum 150\")\n{}", kernel("")),
        1,
        "sum 0",
    );
    fails(
        format!(
            "__host__ __device__ int printf(const char *, int) {{ return 0; }}\n{}",
            kernel("")
        ),
        0,
        "host",
    );
    fails(format!("struct A {{ A() {{ exit(0); }} }} a;\n{}", kernel("")), 0, "host");
}

fn problems_with(from: &str, to: &str) -> String {
    let files = edited(from, to);
    lesson::problems(&Lesson::prepare(&files).unwrap(), &files).unwrap().join("\n")
}

#[test]
fn a_broken_lesson_opens_and_its_author_is_told() {
    let second_prediction = "```predict\nOne?\n- Yes | launches = 1\n```\n## What";
    for (from, to, problem) in [
        ("## What happened", "## Odd and even", "line 18: an earlier step is called"),
        ("## What happened", "# Again\n## What happened", "line 18: a lesson has one `#` title"),
        ("## What", second_prediction, "line 18: a step has at most one `predict`"),
        ("| divergent_branches = 0", "| divergent = 0", "line 35: there is no value `divergent`"),
        ("| divergent_branches = 0", "| cycles m=1 < 9", "line 35: task.cu has no constant `m`"),
        ("line: 6", "line: 60", "never runs line 60"),
        ("line: 6", "line: 12", "never runs line 12"),
        ("line: 6", "line: 5 2", "does not run line 5 as many as 2 times"),
        ("line: 6", "watch: 0 0 2", "`watch: 0 0 2` is no warp"),
        ("line: 6", "watch: 0 1 0", "`watch: 0 1 0` is no warp"),
        ("line: 6", "watch: 1 0 0", "`watch: 1 0 0` is no warp"),
    ] {
        assert!(problems_with(from, to).contains(problem), "{to}: {}", problems_with(from, to));
    }
    let steps = Lesson::prepare(&edited("## What happened", "## Odd and even")).unwrap().steps;
    assert_eq!(steps[0].key, "Odd and even");
    assert_ne!(steps[1].key, steps[0].key);
}

#[test]
fn a_number_is_looked_for_as_a_program_prints_it() {
    let check = "output n=1000 contains 1500 and \"of 1024\" contains threads n=1024";
    let mut files = edited("divergent_branches = 2\n", &format!("{check}\n"));
    for file in &mut files {
        file.text = file.text.replace("out[256]", "out[1024]");
    }
    assert_eq!(Lesson::prepare(&files).unwrap().doubts, [""; 0]);
}

#[test]
fn an_initializer_is_no_value() {
    let code = "`{{1,2},{3,4}}`, `{{0}}`, `{{x}}` and {{1, 2}, {3, 4}} give `{{output}}`.";
    let files = edited("Odd and even lanes take different arms.", code);
    let text = Lesson::prepare(&files).unwrap().steps[0].text[0].text();
    assert_eq!(text, "{{1,2},{3,4}}, {{0}}, {{x}} and {{1, 2}, {3, 4}} give sum 96.");
    let files = edited("`?:`", "`{{1,2},{3,4}}`");
    let task = Lesson::prepare(&files).unwrap().steps.remove(2).task.unwrap();
    assert_eq!(task.hints, ["Can `{{1,2},{3,4}}` choose the value?"]);
}

#[test]
fn a_published_lesson_has_the_solutions_values_and_not_its_text() {
    let mut files = edited(
        "| divergent_branches = 0",
        "| cycles / cycles solution.cu > 0 and divergent_branches = divergent_branches solution.cu",
    );
    files[0].text = files[0]
        .text
        .replace(
            "take different arms.",
            "take {{cycles\n./solution.cu}} cycles: {{output solution.cu}}.",
        )
        .replace("simd_efficiency > 95", "cycles < cycles solution.cu")
        .replace("divergent_branches = 2\n", "output = output solution.cu\n")
        .replace("choose the value?", "get to {{cycles solution.cu gpu=mini}}?");
    let published = lesson::publish(&files).unwrap();
    let names: Vec<_> = published.iter().map(|file| &*file.name).collect();
    assert_eq!(names, ["lesson.md", "task.cu"]);

    let mut expected = Lesson::prepare(&files).unwrap();
    let solution = expected.steps[2].task.as_mut().unwrap().solution.take().unwrap();
    assert_eq!(Lesson::prepare(&published), Ok(expected));
    let exercise = Exercise::read(&published).unwrap();
    assert!(exercise.grade(&solution).has_passed());
    assert!(matches!(exercise.grade(&published[1].text).checks[3], GoalCheck::Failed(_)));

    let shown = lesson::publish(&edited("run: task.cu", "run: ./solution.cu"));
    assert!(shown.unwrap_err().contains("line 6: this shows a private file"));
}

fn kernel_with(body: &str) -> String {
    let solution = include_str!("../../../tests/lesson/solution.cu");
    solution.replace("    out[i] = i % 2 ? 2 : 1;", body)
}

#[test]
fn a_goal_counts_only_once_the_answer_is_right() {
    let exercise = Exercise::read(&open("tests/lesson")).unwrap();
    let marks = |body: &str| -> String {
        let mark = |check: &GoalCheck| match check {
            GoalCheck::Passed => '+',
            GoalCheck::Failed(_) => '-',
            GoalCheck::NotTried => '.',
        };
        exercise.grade(&kernel_with(body)).checks.iter().map(mark).collect()
    };
    assert_eq!(marks(""), "+-+.");
    assert_eq!(marks("out[i] = i % 2 + 1; out[255] = i;"), "++-.");
    assert_eq!(marks("while (true) {}"), "-...");
    assert_eq!(marks("while (atomicAdd(out, 0) == 0) {}"), "-...");
}

#[test]
fn building_with_nvcc_can_be_a_goal() {
    let files = edited("No warp splits | divergent_branches = 0", "It builds | nvcc = \"builds\"");
    let exercise = Exercise::read(&files).unwrap();
    let goal = |body: &str| exercise.grade(&kernel_with(body)).checks.pop().unwrap();
    assert!(matches!(goal("out[i] = i % 2 + 1;"), GoalCheck::Passed));
    let refused = goal("int row[warpSize]; out[i] = row[0] = i % 2 + 1;");
    let reason = "`warpSize` is not a constant";
    assert!(matches!(refused, GoalCheck::Failed(why) if why.reason.contains(reason)));
}

#[test]
fn an_answer_may_have_conditional_parts() {
    let exercise = Exercise::read(&open("tests/lesson")).unwrap();
    let store = "out[i] = i % 2 + 1;";
    let heads =
        "#ifdef LONG\n__global__ void fill(long n) {\n#else\n__global__ void fill(int n) {\n#endif";
    for answer in [
        kernel_with(&format!("#ifdef GUARD\nif (i < n) {{\n#else\n{{\n#endif\n{store} }}")),
        kernel_with(&format!(
            "#ifdef A\nif (n) {{\n#endif\n#if !defined(A)\n{{\n#endif\n{store} }}"
        )),
        kernel_with(&format!("#if 0\nfor (;;) {{\n#endif\n{store}")),
        kernel_with(&format!("#define OPEN {{\n{store}")),
        kernel_with(store).replace("__global__ void fill(int n) {", heads),
        kernel_with(store)
            .replace("int main() {", "#ifdef A\nint main(int) {\n#else\nint main() {\n#endif"),
        format!("#ifdef OLD\n__global__ void old() {{\n#endif\n{}", kernel_with(store)),
        format!("__device__ auto same(int i) -> int {{ return i; }}\n{}", kernel_with(store)),
        format!("#if 0\n__global__ void old() {{\n#endif\n{}", kernel_with(store)),
    ] {
        let verdict = exercise.grade(&answer);
        assert!(verdict.has_passed(), "{answer}\n{:?}", verdict.failures().next());
    }
}

#[test]
fn a_seeds_delays_do_not_fail_an_answer_that_prints_a_time() {
    let exercise_for = |answer: &str| {
        let printed = warpscope_sim::run(answer, Config::default().settings()).stdout;
        Exercise::read(&edited("sum 96\nmore: private.txt", &printed)).unwrap()
    };
    let timed = kernel_with(
        "long long start = clock64(); out[i] = out[i + 128]; __syncthreads(); \
         out[i] = clock64() - start;",
    );
    assert!(exercise_for(&timed).grade(&timed).has_passed());

    // This one depends on the order of the warps, whatever the clock says.
    let ordered = kernel_with("clock64(); out[i] = i * atomicAdd(&out[255], 1);");
    assert!(matches!(exercise_for(&ordered).grade(&ordered).checks[1], GoalCheck::Failed(_)));
}

#[test]
fn the_latency_exercise_accepts_each_way_of_issuing_loads_early() {
    let files = open("static/lessons/12-latency");
    let exercise = Exercise::read(&files).unwrap();
    let text = |name: &str| &files.iter().find(|file| file.name == name).unwrap().text;
    let unrolled = text("task.cu").replacen("    for (", "#pragma unroll\n    for (", 1);
    assert!(!exercise.grade(&unrolled).has_passed(), "the pointers may overlap");

    let restricted = unrolled.replace("*in, int *out", "*__restrict__ in, int *__restrict__ out");
    assert!(exercise.grade(&restricted).has_passed());

    let mut in_an_array = text("solution.cu").replace("int a =", "int v[4]; int a =");
    for (index, name) in ["a", "b", "c", "d"].into_iter().enumerate() {
        let element = format!("v[{index}]");
        in_an_array = in_an_array
            .replace(&format!("int {name} ="), &format!("{element} ="))
            .replace(&format!("{name} * {name};"), &format!("{element} * {element};"));
    }
    assert!(exercise.grade(&in_an_array).has_passed());
}
