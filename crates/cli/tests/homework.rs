//! A homework from `warpscope lesson --new` to its grades, by the recipes of `docs/grading.md`.
#![cfg(test)]
#![cfg(unix)]

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};
use warpscope_scenario::hand_in;

const WARPSCOPE: &str = env!("CARGO_BIN_EXE_warpscope");
const MANUAL: &str = include_str!("../../../docs/grading.md");
const HOMEWORK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/homework");
const RIGHT: &str = include_str!("../template/solution.cu");

/// Right for up to 1,024 elements, which is two of the five cases.
fn partly_right() -> String {
    RIGHT.replace("i < n", "i < n && i < 1024")
}

/// The code block of the manual that has this text.
fn recipe(part: &str) -> &'static str {
    let block = MANUAL.split("```").skip(1).step_by(2).find(|block| block.contains(part)).unwrap();
    block.split_once('\n').unwrap().1
}

/// A folder with `warpscope`, a new lesson as `week1`, and that published as `lesson`.
struct ClassFolder(tempfile::TempDir);

impl ClassFolder {
    fn new() -> Self {
        let class = Self(tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(WARPSCOPE, class.path("warpscope")).unwrap();
        let made =
            class.shell("warpscope lesson --new week1 && warpscope lesson week1 --publish lesson");
        assert!(made.status.success(), "{made:?}");
        class
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    fn shell(&self, script: &str) -> Output {
        let folder = Path::new(WARPSCOPE).parent().unwrap().display();
        let search_path = format!("{folder}:{}", std::env::var("PATH").unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).env("PATH", search_path).current_dir(&self.0).output().unwrap()
    }
}

#[test]
fn gradescope_gets_a_test_for_each_case_and_goal() {
    let class = ClassFolder::new();
    class.write("submission/README.txt", "It was hard.");
    class.write("submission/answer.cu", &partly_right());
    class.shell("mkdir source results; cp warpscope source; mv week1 source/lesson");
    for part in ["chmod", "--format gradescope"] {
        let script = recipe(part).replace("/autograder", class.0.path().to_str().unwrap());
        assert!(class.shell(&script).status.success());
    }

    let results = std::fs::read(class.path("results/results.json")).unwrap();
    let results: Value = serde_json::from_slice(&results).unwrap();
    let column = |name: &str| -> Value {
        results["tests"].as_array().unwrap().iter().map(|test| test[name].clone()).collect()
    };
    assert_eq!(results["score"], 2.5);
    assert_eq!(column("score"), json!([1.25, 1.25, 0.0, 0.0, 0.0, 0.0]));
    assert_eq!(column("max_score"), json!([1.25, 1.25, 2.5, 1.25, 1.25, 2.5]));
    assert_eq!(column("visibility")[3], "after_published");
    let output = column("output")[2].to_string();
    assert!(output.contains("`c[1024]`") && output.contains("https://example.org/warpscope/#"));

    // A lesson is never started over one that is there.
    assert_eq!(class.shell("warpscope lesson --new lesson").status.code(), Some(2));
}

#[test]
fn github_classroom_checks_each_push_and_the_instructor_grades() {
    let class = ClassFolder::new();
    for (answer, status) in [(partly_right(), 1), (RIGHT.into(), 0)] {
        class.write("answers/task.cu", &answer);
        assert_eq!(class.shell(recipe("--strict")).status.code(), Some(status));
        class.write(&format!("submissions/{status}/answers/task.cu"), &answer);
    }
    assert_eq!(class.shell("warpscope grade lesson answers").status.code(), Some(2));

    class.shell(recipe("for repository"));
    let mut table = csv::Reader::from_path(class.path("grades.csv")).unwrap();
    let points = table.headers().unwrap().iter().position(|name| name == "points").unwrap();
    let column: Vec<_> = table.records().map(|row| row.unwrap()[points].to_string()).collect();
    assert_eq!(column, ["10", "2.5"]);
}

#[test]
fn json_has_each_case_of_each_exercise() {
    let class = ClassFolder(tempfile::tempdir().unwrap());
    let solution = |name| std::fs::read_to_string(format!("{HOMEWORK}/private/{name}.cu")).unwrap();
    let sum = solution("sum").replace("i < n", "i < n && i < 1024") + "int main() {}";
    let answers = [("Vector sum", sum), ("Softmax", solution("softmax"))]
        .map(|(title, source)| hand_in::write_one_of_several("Learner 1", title, &source));
    class.write("answer.cu", &answers.concat());

    let output = class.shell(&format!("warpscope grade '{HOMEWORK}' answer.cu --format json"));
    let graded = &serde_json::from_slice::<Value>(&output.stdout).unwrap()[0];
    assert_eq!(
        [&graded["name"], &graded["points"], &graded["out_of"]],
        [&json!("Learner 1"), &json!(5.0), &json!(17.0)]
    );
    let [sum, product, softmax, _] = &graded["exercises"].as_array().unwrap()[..] else { panic!() };
    let cases = sum["cases"].as_array().unwrap().iter();
    let cases: Value =
        cases.map(|case| json!([case["case"], case["private"], case["result"]])).collect();
    assert_eq!(
        cases,
        json!([["n=300", false, "pass"], ["n=1025..1500", false, "fail"], ["n=1", true, "pass"]])
    );
    assert_eq!(sum["goals"][0]["result"], "not tried");
    assert!(sum["ignored_edits"][0]["message"].to_string().contains("`main` does not count"));
    assert_eq!(product["cases"][0]["reason"], "It has no answer to this exercise");
    assert_eq!(softmax["passed"], true);
}
