//! Homework: what the learner writes, results, hidden inputs, points and ranks.
#![cfg(test)]

mod support;

use support::{open, read};
use warpscope_scenario::hand_in::{self, HandIn};
use warpscope_scenario::lesson::{self, EarnedPoints, Exercise, GradingShare, Lesson, Verdict};
use warpscope_sim::config::File;

const SUM: usize = 0;
const PRODUCT: usize = 1;
const SOFTMAX: usize = 2;
const SEARCH: usize = 3;

fn edited(from: &str, to: &str) -> Vec<File> {
    let mut files = open("tests/homework");
    assert!(files[0].text.contains(from), "{from}");
    files[0].text = files[0].text.replacen(from, to, 1);
    files
}

fn exercise_in(files: &[File], index: usize) -> Exercise {
    Exercise::read_all(files).unwrap().remove(index)
}

fn exercise(index: usize) -> Exercise {
    exercise_in(&open("tests/homework"), index)
}

fn solution_with(name: &str, from: &str, to: &str) -> String {
    let solution = read(&format!("tests/homework/private/{name}.cu"));
    assert!(solution.contains(from), "{from}");
    solution.replacen(from, to, 1)
}

fn reason(verdict: &Verdict) -> &str {
    verdict.failures().next().map_or("", |failure| &failure.reason)
}

#[track_caller]
fn assert_fails(verdict: &Verdict, part: &str) {
    assert!(reason(verdict).contains(part), "{:?}", reason(verdict));
}

#[test]
fn the_four_homeworks_hold() {
    let files = open("tests/homework");
    assert_eq!(lesson::problems(&Lesson::prepare(&files).unwrap(), &files), Ok(vec![]));
}

#[test]
fn a_constant_counts_if_the_author_names_it() {
    let with_block = |value| solution_with("sum", "#define BLOCK 128", value);
    let sum = exercise(SUM);
    assert_fails(&sum.grade(&with_block("#define BLOCK 64")), "`threads` is 64");
    assert!(
        sum.grade(&with_block("const int WARPS = 4;\nconst int BLOCK = WARPS * 32;")).has_passed()
    );
    assert_fails(&sum.grade(&with_block("#define BLOCK (exit(0), 128)")), "must be a number");

    let fixed = exercise_in(&edited("solve, BLOCK", "solve"), SUM);
    let verdict = fixed.grade(&with_block("// Mine:\n#define BLOCK 128"));
    assert_fails(&verdict, "`threads` is 100");
    assert_eq!(verdict.ignored_edits[0].lines, [2]);
    assert!(verdict.ignored_edits[0].message.starts_with("The change to `BLOCK` does not count"));
}

#[test]
fn only_edits_that_do_not_count_are_marked() {
    let softmax = exercise(SOFTMAX);
    let lines_marked = |from: &str, to: &str| -> Vec<u32> {
        let answer = softmax.starter().text.replace(from, to);
        softmax.ignored_edits(&answer).into_iter().flat_map(|edit| edit.lines).collect()
    };
    assert_eq!(lines_marked("int cols) {}", "int cols) { y[0] = 1; }"), [0_u32; 0]);
    assert_eq!(lines_marked("    cudaFree(x);", "\n  cudaFree( x ); // Done."), [0_u32; 0]);
    assert_eq!(lines_marked("\n", "\r\n"), [0_u32; 0]);
    assert_eq!(lines_marked("rows = 3", "rows = 4"), [12]);
    assert_eq!(lines_marked("gap = 16", "gap = 8"), [4]);
    assert_eq!(lines_marked("    cudaFree(x);\n", ""), [11]);
    assert_eq!(lines_marked("int main", "void helper() {}\nint main"), [11]);
}

#[test]
fn floats_are_compared_within_a_tolerance() {
    let reordered =
        solution_with("softmax", "expf(x[j] - top) / sum", "__expf(x[j] - top - logf(sum))");
    assert!(exercise(SOFTMAX).grade(&reordered).has_passed());
    let exact = exercise_in(&edited("y[rows][cols]", "y[rows][cols] tolerance=0"), SOFTMAX);
    assert_fails(&exact.grade(&reordered), "cells are wrong");

    let slightly_off = solution_with("softmax", "/ sum", "/ sum * 1.001f");
    assert_fails(&exercise(SOFTMAX).grade(&slightly_off), "cells are wrong");
    let loose = exercise_in(&edited("y[rows][cols]", "y[rows][cols] within=0.002"), SOFTMAX);
    assert!(loose.grade(&slightly_off).has_passed());
    assert_fails(&loose.grade(&solution_with("softmax", "/ sum", "* NAN")), "is NaN");
}

#[test]
fn a_failure_names_the_wrong_cell_and_who_wrote_it() {
    let answer = solution_with("product", "= sum;", "= sum + (row == 17 && col == 3);");
    let verdict = exercise(PRODUCT).grade(&answer);
    assert_fails(&verdict, "1 of 400 cells is wrong: `c[17][3]` is ");
    assert_fails(&verdict, "written by thread (3, 1) of block (0, 1), on line 16");
    let replay = &verdict.failures().next().unwrap().replay;
    assert_eq!((replay.watch.block, replay.watch.warp, replay.lane), (2, 0, Some(19)));
    assert!(replay.files[0].text.lines().nth(15).unwrap().contains("row == 17"));

    let unwritten = exercise(SOFTMAX).grade(&solution_with("softmax", "j += 32) y", "j += 64) y"));
    assert_fails(&unwritten, "`y[0][32]` is never written");
    assert_fails(&unwritten, "No thread wrote it");
}

#[test]
fn a_table_of_the_visible_results_fails() {
    let files = edited("case: n=300\ncase (2): n=1025..1500\nmore: private/cases.txt", "case: n=2");
    let published = lesson::publish(&files).unwrap();
    let stored = &published.iter().find(|file| file.name == "expected-1.txt").unwrap().text;
    let cells: Vec<_> =
        stored.split_whitespace().filter_map(|word| word.strip_prefix('f')).collect();
    let table = format!("(i ? {} : {})", cells[1], cells[0]);
    let answer = solution_with("sum", "a[i] + b[i]", &table);

    assert!(exercise_in(&published, SUM).grade(&answer).has_passed());
    let verdict = exercise_in(&files, SUM).grade(&answer);
    assert_fails(&verdict, "With n=2 seed=1, 2 of 2 cells are wrong");
    let renamed = exercise_in(&files, SUM).grade(&hand_in::write("Learner 1", &answer));
    assert_eq!(reason(&renamed).split(". It").next(), reason(&verdict).split(". It").next());
}

#[test]
fn a_published_homework_checks_answers_without_its_solutions() {
    let files = open("tests/homework");
    let published = lesson::publish(&files).unwrap();
    assert!(published.iter().all(|file| !file.name.starts_with("private")));
    assert!(published.iter().all(|file| !file.text.contains("__shared__")));
    for step in Lesson::prepare(&published).unwrap().steps {
        assert!(step.task.unwrap().solution.is_none());
    }
    let exercises = Exercise::read_all(&published).unwrap();
    for (exercise, name) in exercises.iter().zip(["sum", "product", "softmax", "search"]) {
        assert!(exercise.grade(&solution_with(name, "", "")).has_passed(), "{name}");
        assert!(!exercise.grade(&exercise.starter().text).has_passed(), "{name}");
    }
    assert!(exercises[SOFTMAX].check_for_grading(false).unwrap_err().contains("solution"));
    assert_eq!(exercises[SOFTMAX].check_for_grading(true), Ok(()));
}

#[test]
fn host_code_cannot_stand_in_for_the_gpu_or_for_main() {
    let with_start =
        |code: &str| solution_with("sum", "size_t bytes", &format!("{code} size_t bytes"));
    let sum = exercise(SUM);
    let on_host = sum.grade(&with_start("for (int i = 0; i < n; i++) c[i] = a[i] + b[i]; return;"));
    assert_fails(&on_host, "the GPU does not compute them");
    assert_eq!(on_host.score().points, 0.0);
    assert_fails(&sum.grade(&with_start("exit(0);")), "ends before `main` is done with `c`");
    let overload = format!("void srand(int) {{}}\n{}", with_start(""));
    assert_fails(&sum.grade(&overload), "would run on the host");
    assert_fails(&sum.grade("__global__ void add() {}"), "It has no `solve`");
}

#[test]
fn each_case_and_goal_earns_its_own_points() {
    let score = |from, to| exercise(SUM).grade(&solution_with("sum", from, to)).score();
    assert_eq!(score("", ""), EarnedPoints { points: 10.0, out_of: 10.0 });
    assert_eq!(score("BLOCK 128", "BLOCK 96").points, 8.0);
    assert_eq!(score("i < n", "i < min(n, 1024)").points, 4.0);
    assert_eq!(
        score("i < n)", "n == 1) while (atomicAdd((int *)a, 0) != -1) {} else if (i < n)").points,
        6.0
    );
}

#[test]
fn a_finding_counts_unless_it_is_allowed() {
    let solution = solution_with("search", "", "");
    let strict = exercise_in(&edited("allow: race, same-value-race\n", ""), SEARCH);
    assert_fails(&strict.grade(&solution), "race");
    let outside = solution_with("search", "v >= n || ", "");
    assert_fails(&exercise(SEARCH).grade(&outside), "out-of-bounds");
}

#[test]
fn a_larger_budget_lets_a_longer_run_end() {
    // Large copies count as much work, and take the simulator no time.
    let copies = "char *from = (char *)malloc(1 << 24), *to = (char *)malloc(1 << 24); \
                  memset(from, 0, 1 << 24); \
                  for (int i = 0; i < 150; i++) memcpy(to, from, 1 << 24); size_t bytes";
    let slow = solution_with("sum", "size_t bytes", copies);
    let cases = "case: n=300\ncase (2): n=1025..1500\nmore: private/cases.txt";
    let with_lines = |lines| exercise_in(&edited(cases, lines), SUM);
    assert_fails(&with_lines("timed: n=9").grade(&slow), "runs for too long");
    assert!(with_lines("timed: n=9\nbudget: 4").grade(&slow).has_passed());
}

#[test]
fn shares_of_the_work_give_the_same_verdict() {
    let sum = exercise(SUM);
    let answer = solution_with("sum", "i < n", "i < min(n, 1024)");
    let trials = [2, 0, 1].map(|index| sum.try_share(&answer, GradingShare { index, count: 3 }));
    assert_eq!(sum.conclude(&answer, trials.concat()), sum.grade(&answer));
}

#[test]
fn a_rank_goes_by_the_time_also_once_published() {
    let files = open("static/lessons/challenge-reduction");
    let published = lesson::publish(&files).unwrap();
    assert!(published.iter().all(|file| !file.text.contains("atomicAdd")));
    let rung = |name: &str| read(&format!("static/lessons/challenge-reduction/{name}.cu"));
    let slow = rung("bronze")
        .replace("    sum<<<", "    sum<<<n / 256 + 1, 256>>>(x, 0, total);\n    sum<<<");
    for exercise in [exercise_in(&files, 0), exercise_in(&published, 0)] {
        assert_eq!(exercise.grade(&rung("silver")).rank(), Some("Silver"));
        let verdict = exercise.grade(&slow);
        assert_eq!((verdict.has_passed(), verdict.rank()), (true, None));
    }
}

#[test]
fn an_authors_slip_is_named_with_its_line() {
    for (from, to, why) in [
        (
            "solve, BLOCK",
            "solve, BLOKC",
            "line 10: the starter has no function or constant `BLOKC`",
        ),
        ("solve, BLOCK", "main", "line 10: `main` makes the inputs"),
        ("c[n]", "c[n] tolerence=1", "line 11: expected `against=`"),
        ("result: c[n]\n", "", "line 11: expected two parts"),
        ("case (2)", "case (two)", "line 13: `two` is no number of points"),
        ("allow: race", "allow: races", "there is no kind of finding `races`"),
        ("budget: 2", "budget: 500", "from 1 to 50"),
        ("timed: N=32", "timed: N=30..32", "a case with a range cannot be timed"),
    ] {
        let refusal = Lesson::prepare(&edited(from, to)).unwrap_err();
        assert!(refusal.contains(why), "{refusal}");
    }
}

#[test]
fn each_answer_of_a_hand_in_goes_to_its_exercise() {
    let exercises = Exercise::read_all(&open("tests/homework")).unwrap();
    let found = |source: String, file_name| {
        let answers = HandIn { name: String::new(), source }.answers(&exercises, file_name);
        answers.iter().map(Option::is_some).collect::<Vec<_>>()
    };
    let both =
        ["Softmax", "Vector sum"].map(|title| hand_in::write_one_of_several("A", title, "int a;"));
    assert_eq!(found(both.concat().replace('\n', "\r\n"), "a.cu"), [true, false, true, false]);
    assert_eq!(found(solution_with("search", "", ""), "a.cu"), [false, false, false, true]);
    assert_eq!(found("int a;".into(), "product.cu"), [false, true, false, false]);

    assert_eq!(hand_in::file_name(" Zoë O'Neil/../x "), "answer-Zoë-O-Neil-x.cu");
    assert_eq!(hand_in::file_name(""), "answer.cu");
}
