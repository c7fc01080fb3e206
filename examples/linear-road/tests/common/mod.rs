//! Running the program, and reading its answers.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::{fs, thread};

pub fn spawn(arguments: &str, files: &[(&str, &PathBuf)]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_linear-road"));
    command.args(arguments.split_whitespace());
    files.iter().for_each(|(flag, path)| _ = command.arg(flag).arg(path));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn finish(mut child: Child, input: &str) -> Output {
    let mut stdin = child.stdin.take().unwrap();
    thread::scope(|scope| {
        // A run that refuses its input stops reading it.
        scope.spawn(move || _ = stdin.write_all(input.as_bytes()));
        child.wait_with_output().unwrap()
    })
}

#[track_caller]
pub fn stdout(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub fn scratch(name: &str, contents: &str) -> PathBuf {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::write(&path, contents).unwrap();
    path
}

pub fn rows(text: &str) -> Vec<Vec<i64>> {
    text.lines().map(|line| line.split(',').map(|field| field.parse().unwrap()).collect()).collect()
}

/// The rows of a run's output, sorted and without Emit.
pub fn answers(text: &str) -> Vec<Vec<i64>> {
    let mut answers = rows(text);
    for answer in &mut answers {
        let emit = if answer[0] == 0 { 3 } else { 2 };
        assert!(answer.remove(emit) >= answer[emit - 1]);
    }
    answers.sort();
    answers
}
