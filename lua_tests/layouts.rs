//! Compares each layout with the headers of its Lua, by compiling static assertions against them.

#[path = "../src/vm/layout/mod.rs"]
mod layout;

use layout::{Layout, Link};
use std::io::Write;
use std::process::{Command, Stdio};

/// The C expressions that differ between versions.
#[derive(Clone, Copy)]
struct Spelling {
    string_hash: &'static str,
    array_limit: &'static str,
    key_payload: &'static str,
    key_tag: &'static str,
    next: &'static str,
    /// Table, short string, C closure, integer, false and true.
    tags: [&'static str; 6],
}

const LUA51: Spelling = Spelling {
    string_hash: "tsv.hash",
    array_limit: "sizearray",
    key_payload: "i_key.nk.value",
    key_tag: "i_key.nk.tt",
    next: "i_key.nk.next",
    tags: ["LUA_TTABLE", "LUA_TSTRING", "LUA_TFUNCTION", "LUA_TNUMBER", "LUA_TBOOLEAN", "LUA_TBOOLEAN"],
};
const LUA52: Spelling = Spelling {
    key_payload: "i_key.nk.value_",
    key_tag: "i_key.nk.tt_",
    tags: [
        "ctb(LUA_TTABLE)",
        "ctb(LUA_TSHRSTR)",
        "ctb(LUA_TCCL)",
        "LUA_TNUMBER",
        "LUA_TBOOLEAN",
        "LUA_TBOOLEAN",
    ],
    ..LUA51
};
const LUA53: Spelling = Spelling {
    string_hash: "hash",
    tags: [
        "ctb(LUA_TTABLE)",
        "ctb(LUA_TSHRSTR)",
        "ctb(LUA_TCCL)",
        "LUA_TNUMINT",
        "LUA_TBOOLEAN",
        "LUA_TBOOLEAN",
    ],
    ..LUA52
};
const LUA54: Spelling = Spelling {
    string_hash: "hash",
    array_limit: "alimit",
    key_payload: "u.key_val",
    key_tag: "u.key_tt",
    next: "u.next",
    tags: ["ctb(LUA_VTABLE)", "ctb(LUA_VSHRSTR)", "ctb(LUA_VCCL)", "LUA_VNUMINT", "LUA_VFALSE", "LUA_VTRUE"],
};
const LUA55: Spelling = Spelling { array_limit: "asize", ..LUA54 };

fn facts<Vm: Layout>(spelling: Spelling) -> Vec<(String, usize)> {
    let tag = if Vm::VERSION == 0x51 { "tt" } else { "tt_" };
    let offsets = [
        ("lua_State", "top", Vm::STATE_TOP),
        ("lua_State", "ci", Vm::STATE_CALL),
        ("CallInfo", "func", Vm::CALL_FUNCTION),
        ("TValue", tag, Vm::VALUE_TAG),
        ("TString", spelling.string_hash, Vm::STRING_HASH),
        ("CClosure", "f", Vm::CLOSURE_FUNCTION),
        ("CClosure", "upvalue", Vm::CLOSURE_UPVALUES),
        ("Table", "marked", Vm::OBJECT_MARKED),
        ("Table", "flags", Vm::TABLE_FLAGS),
        ("Table", "lsizenode", Vm::TABLE_LOG_NODES),
        ("Table", "metatable", Vm::TABLE_METATABLE),
        ("Table", "array", Vm::TABLE_ARRAY),
        ("Table", spelling.array_limit, Vm::TABLE_ARRAY_LIMIT),
        ("Table", "node", Vm::TABLE_NODES),
        ("Node", "i_val", 0),
        ("Node", spelling.key_payload, Vm::NODE_KEY_PAYLOAD),
        ("Node", spelling.key_tag, Vm::NODE_KEY_TAG),
        ("Node", spelling.next, Vm::NODE_NEXT),
    ];
    let link_size = if Vm::NODE_LINK == Link::Address { size_of::<usize>() } else { size_of::<i32>() };
    let tags = [
        Vm::TABLE_TAG,
        Vm::SHORT_STRING_TAG,
        Vm::C_CLOSURE_TAG,
        Vm::INTEGER_TAG,
        Vm::FALSE_TAG,
        Vm::TRUE_TAG,
    ];
    let others = [
        ("sizeof(Node)", Vm::NODE_SIZE),
        ("sizeof(TValue)", Vm::VALUE_SIZE),
        ("sizeof(*(StkId)0)", Vm::VALUE_SIZE),
        ("WHITEBITS", Vm::WHITE_BITS.into()),
        ("1 << TM_INDEX", Vm::NO_INDEX.into()),
        ("1 << TM_GC", Vm::NO_GC.into()),
        ("1 << TM_EQ", Vm::NO_EQ.into()),
    ];

    let mut facts = vec![
        (format!("sizeof(((Node *)0)->{})", spelling.next), link_size),
        (format!("sizeof(((TValue *)0)->{tag})"), size_of::<Vm::Tag>()),
    ];
    facts.extend(offsets.map(|(of, field, offset)| (format!("offsetof({of}, {field})"), offset)));
    facts.extend(spelling.tags.iter().zip(tags).map(|(name, tag)| (name.to_string(), tag.into())));
    facts.extend(others.map(|(expression, value)| (expression.to_owned(), value)));
    facts
}

/// The compiler's complaints.
fn mismatches<Vm: Layout>(version: &str, spelling: Spelling) -> String {
    let mut source = String::from("#include <stddef.h>\n#include \"lstate.h\"\n#include \"lgc.h\"\n");
    for (expression, value) in facts::<Vm>(spelling) {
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
    assert_eq!(mismatches::<layout::Lua51>("5.1", LUA51), "");
    assert_eq!(mismatches::<layout::Lua52>("5.2", LUA52), "");
    assert_eq!(mismatches::<layout::Lua53>("5.3", LUA53), "");
    assert_eq!(mismatches::<layout::Lua54>("5.4.0", LUA54), "");
    assert_eq!(mismatches::<layout::Lua54>("5.4", LUA54), "");
    assert_eq!(mismatches::<layout::Lua55>("5.5", LUA55), "");
}

#[test]
fn a_layout_does_not_match_other_headers() {
    assert!(mismatches::<layout::Lua54>("5.5", LUA55).contains("offsetof(Table, metatable)"));
}
