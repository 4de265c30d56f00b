//! `course read` and `course check`.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub const KERNEL: &str = "a = ld [p]\nb = add a, 1\nc = ld [p+8]\nd = add b, c\n";
pub const CHAPTER: &str = "\
# Loads

```experiment
name = \"trap\"
kernel = \"kernels/k.ir\"
[expect]
edges = 3
```

It has `= trap.instructions` instructions, and `= self.len` is only code.
";

pub fn course(chapter: &str) -> Sandbox {
    Sandbox::course(&[("chapters/01-loads.md", chapter), ("kernels/k.ir", KERNEL)])
}

/// Each as "file:line message; help".
fn faults(sandbox: &Sandbox) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let line = |it: &Value| {
        format!(
            "{}:{} {}; {}",
            text(&it["file"]),
            it["line"],
            text(&it["message"]),
            text(&it["help"])
        )
    };
    sandbox.run("check --json").exits(1).json()["faults"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[track_caller]
fn assert_faults(sandbox: &Sandbox, expected: &[(&str, &str)]) {
    let found = faults(sandbox);
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for (fault, (place, words)) in found.iter().zip(expected) {
        assert!(
            fault.starts_with(&format!("{place} ")) && fault.contains(words),
            "{place} {words}: {found:#?}"
        );
    }
}

#[test]
fn the_bundled_course_is_sound() {
    let report = Sandbox::new().json("check");
    assert_eq!((&report["faults"], &report["warnings"]), (&json!([]), &json!([])));
    assert!(report["experiments"].as_u64() > Some(0));
}

#[test]
fn reading_runs_experiments_and_fills_quotes() {
    let sandbox = course(CHAPTER);
    let read = sandbox.run("read 1").exits(0).prints("Experiment trap").prints("correct");
    let read = read.prints("It has 4 instructions, and = self.len is only code.");
    assert!(!read.stdout.contains(['\x1b', '`']));
    assert_eq!(sandbox.json("read 1")["experiments"][0]["report"]["edges"], 3);
    assert_eq!(sandbox.json("read")[0]["title"], "Loads");
    sandbox.run("read 2").exits(2).complains("no chapter 2");
}

#[test]
fn a_chapter_reads_the_same_however_it_was_saved() {
    let clean = course(CHAPTER).run("read 1").stdout;
    for saved in [
        format!("\u{feff}{}", CHAPTER.replace('\n', " \r\n")),
        CHAPTER.replace("```experiment", "``` Experiment"),
    ] {
        let sandbox = course(&saved);
        sandbox.write("chapters/01-loads.md~", "[dead](link)");
        assert_eq!(sandbox.run("read 1").exits(0).stdout, clean);
        sandbox.run("check").exits(0);
    }
}

#[test]
fn the_terminal_shows_where_a_link_leads_once() {
    let links = "# A\n\n[x.cc](https://example.org/x.cc) <https://example.org/y>\n";
    let read = course(links).run("read 1").exits(0).prints("x.cc (https://example.org/x.cc)");
    assert_eq!(read.stdout.matches("example.org/y").count(), 1);
}

#[test]
fn a_chapter_sends_no_codes_to_the_terminal() {
    let read = course("# A\x1b[2J\n\n&#27;]0;x\x07 `\x1b[1m`\n").run("read 1").exits(0);
    assert!(!read.stdout.contains(['\x1b', '\x07']));
}

#[test]
fn a_false_claim_gives_its_line_and_both_values() {
    let sandbox = course(&CHAPTER.replace("edges = 3", "edges = 7"));
    for command in ["check", "read 1", "build"] {
        sandbox.run(command).exits(1).complains(
            "chapters/01-loads.md:7: `edges` is claimed to be 7, but the experiment gives 3",
        );
    }
}

#[test]
fn a_quote_that_cannot_be_filled_is_a_fault() {
    let quotes = "`= trap.edgs`\n`= trpa.edges`\n`= other.edges`\n`=trap.edges`\n`= trap.rules`\n`= a.b + c`\n";
    let sandbox = course(&format!("{CHAPTER}{quotes}"));
    sandbox.write("chapters/02-next.md", "`= trap.schedules.height.cycles`");
    assert_faults(
        &sandbox,
        &[
            ("chapters/01-loads.md:11", "did you mean `edges`?"),
            ("chapters/01-loads.md:12", "did you mean `trap`?"),
            ("chapters/01-loads.md:13", "unknown experiment `other`"),
            ("chapters/01-loads.md:14", "write `= trap.edges`"),
            ("chapters/01-loads.md:15", "not a single figure"),
            ("chapters/02-next.md:1", "in its own chapter"),
        ],
    );
}

#[test]
fn every_fault_is_found_in_one_run() {
    let misspelt = CHAPTER.replace("kernel =", "kernal =");
    let sandbox = Sandbox::course(&[
        ("cards/01-a.md", "Q: No answer?\n\nQ: See [it](../chapters/09-gone.md)?\nA: Yes.\n"),
        ("chapters/01-a.md", &format!("{misspelt}{CHAPTER}")),
        (
            "chapters/1-b.md",
            "[a](01-a.md#lods)\n\n![b](b.png)\n<a href=\"../../up\">c</a>\n[d](../.env)\n",
        ),
        ("chapters/notes.md", ""),
        (".env", "secret"),
        ("kernels/k.ir", KERNEL),
        ("kernels/unused.ir", "a = mov 1\nb = frob a\n"),
        ("machines/m.toml", "widht = 2\n"),
    ]);
    assert_faults(
        &sandbox,
        &[
            ("cards/01-a.md:1", "has no `A:`"),
            ("cards/01-a.md:3", "no file `chapters/09-gone.md`"),
            ("chapters/01-a.md:5", "did you mean `kernel`?"),
            ("chapters/01-a.md:13", "line 3 is also named `trap`"),
            ("chapters/1-b.md:1", "did you mean `loads`?"),
            ("chapters/1-b.md:1", "has the number 1 too"),
            ("chapters/1-b.md:3", "no file `chapters/b.png`"),
            ("chapters/1-b.md:4", "outside"),
            ("chapters/1-b.md:5", "hidden"),
            ("chapters/notes.md:null", "number"),
            ("kernels/unused.ir:2", "frob"),
            ("machines/m.toml:1", "did you mean `width`?"),
        ],
    );
}

#[test]
fn tex_that_cannot_be_set_is_a_warning() {
    course("# A\n\n$\\nosuch$\n")
        .run("check")
        .exits(0)
        .complains("warning: chapters/01-loads.md:3:");
}

#[test]
fn front_matter_is_hidden_and_may_give_the_title() {
    let matter = "---\ntitle: \"Cells\"\ntags:\n  - life\n---\n\n";
    let untitled = course(&format!("{matter}## Walls\n\n[dead](x.md)\n"));
    assert_eq!(untitled.json("read")[0]["title"], "Cells");
    untitled.run("check").exits(1).complains("01-loads.md:9:");
    let titled = course(&format!("{matter}# Own\n")).run("read 1").exits(0).prints("Own");
    assert!(!titled.stdout.contains("Cells") && !titled.stdout.contains("life"));
    course("---\nNote: a rule, then prose.\n\n---\n").run("read 1").prints("Note: a rule");
}

#[test]
fn a_chapter_past_the_limit_of_work_is_refused_at_the_same_line_everywhere() {
    let source: String = (0..200).map(|n| format!("v{n} = ld [p]\n")).collect();
    let endless = "```experiment\nkernel = 'kernels/wide.ir'\nadjacent = [9, 0]\norder_limit = 1000000\n```\n";
    let sandbox = course(&format!("{CHAPTER}{}", endless.repeat(8)));
    sandbox.write("kernels/wide.ir", source);
    let refusal = "chapters/01-loads.md:11: with this experiment, the chapter is past the limit";
    for command in ["check", "read 1", "build"] {
        let ran = sandbox.run(command).exits(1).complains(refusal).complains("another chapter");
        assert_eq!(ran.stderr.matches("error:").count(), 1, "{}", ran.stderr);
    }
    sandbox.run("read 1").prints("It has 4 instructions");
}

#[test]
fn experiments_that_each_fit_the_limit_of_work_are_refused_together() {
    // It is charged for every round that its limit allows, and ends after two.
    let passes: String = (0..100).map(|n| format!("passes.p{n}.removes = ['f{n}']\n")).collect();
    let block = format!(
        "```experiment\nkind = 'pipeline'\nfacts = []\nstages.s.limit = 300\n{passes}```\n"
    );
    course(&block).run("check").exits(0);
    let many = course(&block.repeat(20));
    let found = faults(&many);
    assert!(found.len() == 1 && found[0].contains("the chapter is past the limit"), "{found:?}");
    assert_eq!(faults(&many), found);
}

#[test]
fn quotes_cannot_multiply_a_long_figure_without_end() {
    let name = "m".repeat(100_000);
    let request =
        format!("name = 'e'\nkind = 'allocation'\nvalues.{name} = {{ refs = 1, length = 1 }}");
    let sandbox =
        course(&format!("```experiment\n{request}\n```\n{}", "`= e.order`\n".repeat(999)));
    assert_faults(&sandbox, &[("chapters/01-loads.md:174", "16 MiB of figures")]);
}
