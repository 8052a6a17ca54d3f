//! Compares each layout with the headers of its Lua, by compiling static assertions against them.

#[path = "../../src/vm/layout/mod.rs"]
mod layout;

use layout::c_names::{Facts, facts};
use std::io::Write;
use std::process::{Command, Stdio};

/// The compiler's complaints.
fn mismatches(version: &str, facts: Facts) -> String {
    let mut source = String::from("#include <stddef.h>\n#include \"lstate.h\"\n#include \"lgc.h\"\n");
    for (expression, value) in facts {
        source += &format!("_Static_assert(({expression}) == {value}, \"{expression}\");\n");
    }
    let script = format!("source scripts/common.sh; cc -fsyntax-only -xc -I\"$(source_of {version})\" -");
    let mut shell = Command::new("bash");
    let mut compiler =
        shell.args(["-c", &script]).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    compiler.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    String::from_utf8(compiler.wait_with_output().unwrap().stderr).unwrap()
}

#[test]
fn layouts_match_their_headers() {
    for (version, facts) in layout::all_facts() {
        assert_eq!(mismatches(&format!("5.{}", version & 0xf), facts), "");
    }
    // The first release of 5.4 has no name for the place of a string's text, and its stack comes later.
    let without_text = facts::<layout::Lua54>()
        .into_iter()
        .filter(|(fact, _)| !(fact.contains("contents") || fact.contains("stack")));
    assert_eq!(mismatches("5.4.0", without_text.collect()), "");
}

#[test]
fn a_layout_does_not_match_other_headers() {
    assert!(mismatches("5.5", facts::<layout::Lua54>()).contains("offsetof(Table, metatable)"));
}
