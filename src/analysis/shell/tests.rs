use super::*;

fn programs(source: &str) -> Vec<&str> {
    let commands = parse(source).unwrap().commands;
    commands.iter().filter_map(|command| Some(&source[command.words.first()?.span.clone()])).collect()
}

#[test]
fn words_keep_their_quoting() {
    let script = parse(r#"A=1 "$DIR"/a\ b'$c'${D:-"}"}$(echo ")")"#).unwrap();
    let (bare, quoted) = (Quoting::Bare, Quoting::Quoted);
    let text = |text: &str, quoting| Part::Text(text.to_owned(), quoting);
    let expected = [
        text("", quoted),
        Part::Variable("DIR".into(), quoted),
        text("/a", bare),
        text(" ", quoted),
        text("b", bare),
        text("$c", quoted),
        Part::VariableOr("D".into(), bare),
        Part::Computed,
    ];
    assert_eq!(script.commands[0].words[0].parts, expected);
    assert_eq!(script.commands[0].assignments[0].span, 0..3);
}

#[test]
fn only_commands_are_taken_for_commands() {
    assert_eq!(programs("2>&1 a >out | b <in && c # d"), ["a", "b", "c"]);
    assert_eq!(programs("case $(cat) in *.env*|x/y) a ;; (z) b ;; esac; c"), ["a", "b", "c"]);
    assert_eq!(programs("if [[ $x =~ (a|b) && y ]]; then a; else b; fi"), ["[[", "a", "b"]);
    assert_eq!(programs("cat <<'END'\nnot/a/command\nEND\nf() { a; }; f"), ["cat", "a", "f"]);
}

#[test]
fn a_fallback_covers_its_list_and_groups() {
    let commands = parse("a; b && (c; d) || e; f").unwrap().commands;
    let fallbacks: Vec<_> = commands.iter().map(|command| command.fallback).collect();
    assert_eq!(fallbacks, [None, Some(4), Some(4), Some(4), None, None]);
    assert!(commands[4].is_fallback && !commands[5].is_fallback);
}

#[test]
fn unfinished_or_endlessly_nested_lines_are_not_understood() {
    for source in ["a 'b", "a $(b", "if a; then b", "a )", &"$(".repeat(100_000), &"\"${a:-".repeat(100_000)] {
        assert!(parse(source).is_none());
    }
}
