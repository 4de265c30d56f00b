//! Which course a command works on.

use crate::sandbox::{Ran, Sandbox};

#[test]
fn the_built_in_course_is_the_last_resort() {
    Sandbox::new().run("").exits(0).prints("Compiler back ends");
}

#[test]
fn the_flag_beats_the_variable_which_beats_the_nearest_folder() {
    let sandbox = Sandbox::course(&[
        ("a/course.toml", "id = \"by-flag\""),
        ("b/course.toml", "id = \"by-variable\""),
        ("deep/down/note.txt", ""),
    ]);
    Ran::of(sandbox.command("").current_dir(sandbox.path("deep/down")), "").prints("Test course");
    Ran::of(sandbox.command("").env("COURSE_DIR", "b"), "").prints("by-variable");
    Ran::of(sandbox.command("--course a").env("COURSE_DIR", "b"), "").prints("by-flag");
}

#[test]
fn a_misspelt_key_suggests_the_right_one() {
    let sandbox = Sandbox::course(&[("course.toml", "\u{feff}id = \"x\"\r\ntitel = \"X\"\r\n")]);
    sandbox.run("").exits(2).complains("course.toml:2: unknown key `titel`").complains("`title`");
}

#[test]
fn an_id_cannot_lead_out_of_the_data_folder() {
    let sandbox = Sandbox::course(&[("course.toml", "id = \"../x\"")]);
    sandbox.run("").exits(2).complains("course.toml:1");
}

#[cfg(unix)]
#[test]
fn a_request_of_the_course_reads_only_the_course_by_whatever_path_it_is_named() {
    use std::os::unix::fs::symlink;
    let outside = Sandbox::new();
    outside.write("k.ir", "a = mov 1");
    let request = format!("kernel = {:?}", outside.path("k.ir"));
    outside.write("own.toml", &request);
    let sandbox = Sandbox::course(&[("kernels/r.toml", &request)]);
    symlink(outside.path("k.ir"), sandbox.path("kernels/out.ir")).unwrap();
    for (target, link) in [("", "root"), ("kernels", "folder"), ("kernels/r.toml", "link.toml")] {
        symlink(sandbox.path(target), outside.path(link)).unwrap();
    }
    let run = |file: &str| outside.run(&format!("--course root run {file}"));
    run("own.toml").exits(0);
    let requests = ["kernels/r.toml", "root/kernels/r.toml", "folder/r.toml", "link.toml"];
    for file in requests.into_iter().chain(["root/kernels/out.ir", "folder/out.ir"]) {
        run(file).exits(2).complains("leads outside the course");
    }
}

#[test]
fn a_number_in_quotes_is_told_to_lose_them() {
    let sandbox = Sandbox::course(&[("course.toml", "id = 'x'\n[review]\nretention = '0.85'")]);
    sandbox.run("").exits(2).complains("course.toml:3").complains("without the quotes");
}
