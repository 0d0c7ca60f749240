use super::*;

fn commands(source: &str) -> Option<Vec<Statement>> {
    parse(source)?.commands()
}

fn programs(source: &str) -> Vec<&str> {
    commands(source).unwrap().iter().filter_map(|command| Some(&source[command.words.first()?.span.clone()])).collect()
}

#[test]
fn words_keep_their_quoting() {
    let commands = commands(r#"A=1 "$DIR"/a\ b'$c'${D:-"}"}$(echo ")")"#).unwrap();
    let (bare, quoted) = (Quoting::Bare, Quoting::Quoted);
    let text = |text: &str, quoting| WordPart::Text(text.to_owned(), quoting);
    let expected = [
        text("", quoted),
        WordPart::Variable("DIR".into(), quoted),
        text("/a", bare),
        text(" ", quoted),
        text("b", bare),
        text("$c", quoted),
        WordPart::VariableOr("D".into(), bare),
        WordPart::Computed,
    ];
    assert_eq!(commands[0].words[0].parts, expected);
    assert_eq!(commands[0].assignments[0].span, 0..3);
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
    let commands = commands("a; b && (c; d) || e; f").unwrap();
    let e = Some(commands[4].at);
    let fallbacks: Vec<_> = commands.iter().map(|command| command.flow.fallback_at).collect();
    assert_eq!(fallbacks, [None, e, e, e, None, None]);
    assert!(commands[4].flow.is_fallback && !commands[5].flow.is_fallback);
}

#[test]
fn unfinished_or_endlessly_nested_lines_are_not_understood() {
    for source in ["a 'b", "a $(b", "if a; then b", "a )", &"$(".repeat(100_000), &"\"${a:-".repeat(100_000)] {
        assert!(commands(source).is_none());
    }
}

#[test]
fn a_keyword_may_follow_the_end_of_a_block_directly() {
    assert_eq!(programs("if { a; } then { b; } fi; for x do c; done"), ["a", "b", "for", "c"]);
}

#[test]
fn a_test_in_double_brackets_is_one_command() {
    let commands = commands("[[ -n a && -f b ]] || c").unwrap();
    assert_eq!(Vec::from_iter(commands[0].words.iter().map(Word::text)), ["[[", "-n", "a", "-f", "b", "]]"]);
    assert_eq!(commands[0].flow.fallback_at, Some(commands[1].at));
}

#[test]
fn code_that_is_not_understood_still_has_statements() {
    let syntax = parse("list=(a b); ((n++)); exit 2").unwrap();
    assert!(syntax.commands().is_none());
    assert_eq!(syntax.statements.last().unwrap().program(), "exit");
}
