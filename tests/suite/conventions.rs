//! What holds for every command: its JSON, its exit code, and a closed output.

use std::{io, process::Stdio};

use crate::sandbox::Sandbox;

/// In an order in which they make sense. ID stands for a card's.
const COMMANDS: [(&str, i32); 31] = [
    ("", 0),
    ("read", 0),
    ("read 1", 0),
    ("flash", 0),
    ("flash list", 0),
    ("flash due", 0),
    ("flash answer ID good", 0),
    ("flash undo", 0),
    ("flash suspend ID", 0),
    ("flash unsuspend ID", 0),
    ("flash stats", 0),
    ("flash optimize", 0),
    ("flash export -o deck.apkg", 0),
    ("flash import deck.apkg", 0),
    ("run kernels/sum.ir", 0),
    ("run kernels/sum.ir --emit", 0),
    ("run false.toml", 1),
    ("exercise", 0),
    ("exercise list", 0),
    ("exercise show", 0),
    ("exercise start", 0),
    ("exercise check", 1),
    ("exercise hint", 0),
    ("exercise solution --yes", 0),
    ("exercise drill --list", 0),
    ("exercise drill placement --seed 1", 0),
    ("grade class", 0),
    ("check --fix", 0),
    ("build", 0),
    ("init another", 0),
    ("completions bash", 0),
];

fn each_command(check: impl Fn(&Sandbox, &str, i32)) {
    let sandbox = Sandbox::new();
    sandbox.run("init .").exits(0);
    sandbox.write("false.toml", "kernel = 'kernels/sum.ir'\nexpect.edges = 999");
    sandbox.write("class/ada/hide-the-load.txt", "0");
    let id = sandbox.json("flash list")[0]["id"].as_str().unwrap().to_owned();
    for (command, code) in COMMANDS {
        check(&sandbox, &command.replace("ID", &id), code);
    }
}

#[test]
fn json_is_one_document() {
    each_command(|sandbox, command, code| {
        let ran = sandbox.run(&format!("{command} --json"));
        let is_json = serde_json::from_str::<serde_json::Value>(&ran.stdout).is_ok();
        assert!(is_json && ran.code == Some(code), "{command}: {ran:?}");
    });
}

#[test]
fn closed_outputs_change_no_exit_code() {
    each_command(|sandbox, arguments, code| {
        let closed = || io::pipe().unwrap().1;
        let mut command = sandbox.command(arguments);
        command.stdin(Stdio::null()).stdout(closed()).stderr(closed());
        assert_eq!(command.status().unwrap().code(), Some(code), "{arguments}");
    });
}

#[test]
fn a_missing_course_is_bad_input_and_prints_no_document() {
    each_command(|sandbox, command, _| {
        sandbox.run(command);
        if !command.starts_with("init") && !command.starts_with("completions") {
            let ran = sandbox.run(&format!("{command} --json --course nowhere")).exits(2);
            assert_eq!(ran.complains("nowhere: ").complains("help: ").stdout, "", "{command}");
        }
    });
}

/// A subcommand's flags are built late, when a comment on a group of them could replace this line.
#[test]
fn a_commands_help_opens_with_its_line_in_the_list() {
    let sandbox = Sandbox::new();
    for parent in ["", "flash", "exercise"] {
        let list = sandbox.run(&format!("{parent} -h")).exits(0).stdout;
        let rows = list.split("Commands:\n").nth(1).unwrap().split("\n  help").next().unwrap();
        for (name, about) in rows.lines().filter_map(|row| row[2..].split_once(' ')) {
            let help = sandbox.run(&format!("{parent} {name} -h")).exits(0).stdout;
            assert!(name.is_empty() || help.starts_with(about.trim()), "{name}: {help}");
        }
    }
}
