//! `cch-top spec`, on declarations of events that do not exist.

use serde_json::{Value, json};

use crate::run::Outcome;
use crate::support::Home;

const DECLARATIONS: &str = r#"
/** Not an event: { hook_event_name: 'Commented' } */
export declare const BUILTIN_TOOL_NAMES: readonly ['Kettle', "Whisk"];
declare const HOOK_EVENTS: readonly ['Boil', 'Pour', 'Rest'];
type BaseHookInput = { kitchen: string };
type Heat = 'low' | 'high';
export type Boiling = (BaseHookInput & { hook_event_name: 'Boil' }) & { heat: ns.Heat; lid?: Array<Lid> };
interface Lid { readonly size: number, spare: Lid | undefined }
interface Tagged<Name> extends BaseHookInput { hook_event_name: Name }
export interface Pouring extends Tagged<"Pour"> {
    'cup-count': number // no semicolon
}
type Answer = { quiet?: boolean; hookSpecificOutput?: { hookEventName: 'Boil'; again: boolean } };
type Unrelated = { get odd(): string };
"#;

fn extract(home: &Home, source: &str) -> Outcome {
    home.run(&["spec", "extract", home.write("sdk.d.ts", source).to_str().unwrap()])
}

fn catalogue(source: &str) -> Value {
    let outcome = extract(&Home::new(), source);
    assert_eq!(outcome.code, 0, "{}", outcome.stderr);
    serde_json::from_str(&outcome.stdout).unwrap()
}

fn diff(old: &Value, new: &Value) -> Outcome {
    let home = Home::new();
    let (old, new) = (home.write("old.json", old.to_string()), home.write("new.json", new.to_string()));
    home.run(&["spec", "diff", old.to_str().unwrap(), new.to_str().unwrap()])
}

fn field(type_text: &str, optional: bool) -> Value {
    json!({"type": type_text, "optional": optional})
}

#[test]
fn unknown_events_are_found_by_their_structure() {
    let expected = json!({
        "common": {"input": {"kitchen": field("string", false)}, "output": {"quiet": field("boolean", true)}},
        "events": {
            "Boil": {
                "input": {"heat": field("'high' | 'low'", false), "lid": field("{size: number; spare?: Lid}[]", true)},
                "output": {"again": field("boolean", false)},
            },
            "Pour": {"input": {"cup-count": field("number", false)}, "output": {}},
            "Rest": {"input": {}, "output": {}},
        },
        "tools": ["Kettle", "Whisk"],
    });
    assert_eq!(catalogue(DECLARATIONS), expected);
}

#[test]
fn variants_of_one_event_are_merged() {
    let found = catalogue(
        "declare const SIZES: readonly ['s', 'l'];
         type A = { hook_event_name: 'A' } & ({ by: 'hand' } | Omit<{ by: 'pump'; size: (typeof SIZES)[number]; x: 1 }, 'x'>);",
    );
    let expected = json!({"by": field("'hand' | 'pump'", false), "size": field("'l' | 's'", true)});
    assert_eq!(found["events"]["A"]["input"], expected);
}

#[test]
fn unusable_declarations_are_refused_with_the_file_and_the_cause() {
    let event = |value: &str| format!("type A = {{ hook_event_name: 'A'; x: {value} }};");
    for (source, cause) in [
        (String::new(), "no hook events"),
        ("type A = { hook_event_name: string };".to_owned(), "no hook events"),
        ("\ntype A = { hook_event_name: 'A'; x:".to_owned(), "line 2: unexpected end in A"),
        ("/* cut".to_owned(), "never closed"),
        ("type A = Imported & { hook_event_name: 'A' };".to_owned(), "`Imported`"),
        (event(&"{a:".repeat(10_000)), "nesting past 64"),
        (event(&format!("string{}", "[]".repeat(10_000))), "nesting past 64"),
    ] {
        let Outcome { code, stdout, stderr } = extract(&Home::new(), &source);
        assert_eq!((code, stdout.as_str()), (2, ""), "{cause}: {stderr}");
        assert!(stderr.contains("sdk.d.ts") && stderr.contains(cause), "{cause}: {stderr}");
    }
}

#[test]
fn order_and_the_names_of_aliases_are_no_drift() {
    let restated = DECLARATIONS.replace("'low' | 'high'", "| \"high\" | 'low'").replace("Heat", "Flame");
    let outcome = diff(&catalogue(DECLARATIONS), &catalogue(&restated));
    assert_eq!((outcome.code, outcome.stdout.as_str()), (0, "No drift.\n"));
}

#[test]
fn additions_removals_and_changes_are_listed() {
    let edits = [
        ("'Rest'", "'Stir'"),
        ("Whisk", "Sieve"),
        ("'low'", "'off'"),
        ("again: boolean", "again?: number"),
        ("quiet?", "loud?"),
    ];
    let newer = edits.iter().fold(DECLARATIONS.to_owned(), |source, (from, to)| source.replace(from, to));
    let outcome = diff(&catalogue(DECLARATIONS), &catalogue(&newer));
    let expected = "\
## Added

- Common output `loud`: `boolean`, optional
- Event `Stir`
- Tool `Sieve`

## Removed

- Common output `quiet`: `boolean`, optional
- Event `Rest`
- Tool `Whisk`

## Changed

- `Boil` input `heat`: gains `off`, loses `low`
- `Boil` output `again`: was `boolean`, is now `number`, is now optional
";
    assert_eq!((outcome.code, outcome.stdout.as_str()), (1, expected));
}

#[test]
fn the_built_in_catalogue_can_be_compared_and_its_version_is_no_drift() {
    let shown = Home::new().json(&["spec", "show"]);
    assert_eq!(shown["events"]["PreToolUse"]["input"]["tool_name"], field("string", false));
    let mut other = shown.clone();
    other["sdk"] = json!("9.9.9");
    assert_eq!(diff(&shown, &other).code, 0);
}

#[test]
fn a_file_that_is_no_catalogue_is_named() {
    let outcome = diff(&catalogue(DECLARATIONS), &json!({"hooks": {}}));
    assert_eq!(outcome.code, 2);
    assert!(outcome.stderr.contains("new.json is not a catalogue"), "{}", outcome.stderr);
    let outcome = Home::new().run(&["spec", "diff", "absent.json", "absent.json"]);
    assert_eq!(outcome.code, 2);
    assert!(outcome.stderr.contains("cannot read absent.json"), "{}", outcome.stderr);
}
