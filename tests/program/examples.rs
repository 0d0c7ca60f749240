//! The output that the manual shows is what the program prints for `--demo`.
#![cfg(unix)]

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Home, assert_in_manual, part_of_manual};

const WIDTH: usize = 118;
const SHOP: &str = "9e3779b9-0000-4000-8000-000000000000";
/// The values of these keys, and all times, differ from run to run.
const CHANGING_KEYS: [&str; 4] = ["pid", "today_cost_usd", "usd_per_hour", "projected_usd"];

/// What a command prints for the demo, with the demo's temporary home written as `/home/dev`.
fn demo(arguments: &[&str], input: &str) -> String {
    let home = Home::new();
    let mut command = home.command(&[&["--demo"], arguments].concat());
    command.env("TMPDIR", home.home()).env("COLUMNS", "100").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    let Some((_, rest)) = output.split_once("/cch-top-demo") else { return output };
    let random: String = rest.chars().take_while(char::is_ascii_alphanumeric).collect();
    output.replace(&format!("{}/cch-top-demo{random}", home.home().display()), "/home/dev")
}

/// Keeps the first item of each list.
fn shortened(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().take(1).map(shortened).collect(),
        Value::Object(fields) => fields.into_iter().map(|(key, value)| (key, shortened(value))).collect(),
        other => other,
    }
}

/// Replaces what changes from run to run with the name of its type.
fn steady(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(steady).collect(),
        Value::Object(fields) => {
            let inner = |key, value: &Value| match value {
                Value::Number(_) if CHANGING_KEYS.contains(&key) => json!("a number"),
                _ => steady(value),
            };
            fields.iter().map(|(key, value)| (key.clone(), inner(key.as_str(), value))).collect()
        }
        Value::String(text) if text.parse::<jiff::Timestamp>().is_ok() => json!("a time"),
        other => other.clone(),
    }
}

/// JSON with as many plain values on a line as fit.
fn laid_out(value: &Value, indent: &str) -> String {
    let inner = format!("{indent}  ");
    let (open, items, close): (_, Vec<_>, _) = match value {
        Value::Array(items) if items.len() == 1 => return format!("[{}]", laid_out(&items[0], indent)),
        Value::Array(items) => ('[', items.iter().map(|item| laid_out(item, &inner)).collect(), ']'),
        Value::Object(fields) => {
            ('{', fields.iter().map(|(key, value)| format!("{key:?}: {}", laid_out(value, &inner))).collect(), '}')
        }
        other => return other.to_string(),
    };
    let flat = items.join(", ");
    if !flat.contains('\n') && indent.len() + flat.len() < WIDTH - 24 {
        return format!("{open}{flat}{close}");
    }
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if !(line.contains('\n') || item.contains('\n')) && line.len() + item.len() + 3 <= WIDTH => {
                *line += &format!(", {item}");
            }
            _ => lines.push(format!("{inner}{item}")),
        }
    }
    format!("{open}\n{}\n{indent}{close}", lines.join(",\n"))
}

/// The example stays as it is if it differs only in what changes from run to run.
fn assert_json_example(name: &str, command: &[&str], values: &[Value]) {
    let shown = part_of_manual("json.md", name);
    let heading = format!("```sh\ncch-top {}\n```\n\n```json\n", command.join(" "));
    let body = shown.strip_prefix(&heading).unwrap_or_default().trim_end().trim_end_matches('`');
    let in_manual = serde_json::Deserializer::from_str(body).into_iter::<Value>().map_while(Result::ok);
    if !in_manual.map(|value| steady(&value)).eq(values.iter().map(steady)) {
        let body: String = values.iter().map(|value| laid_out(value, "") + "\n").collect();
        assert_in_manual("json.md", name, &format!("{heading}{body}```\n"));
    }
}

#[test]
fn each_command_has_a_true_example_of_its_json() {
    let commands = [
        ("sessions", "sessions --running --by-cost --json"),
        ("status", "status --json"),
        ("cost", "cost --by model --json"),
        ("why", "why --since 30d --json"),
        ("context", "context 9e37 --json"),
        ("search", "search percentage --json"),
        ("inventory", "inventory --json"),
        ("hooks", "hooks --json"),
        ("which", "hooks which PreToolUse Bash --json"),
        ("verdict", "hooks verdict PreToolUse --exit 2 --stderr Refused --json"),
        ("lint", "lint --format json"),
    ];
    for (name, command) in commands {
        let command: Vec<_> = command.split(' ').collect();
        assert_json_example(name, &command, &[shortened(serde_json::from_str(&demo(&command, "")).unwrap())]);
    }
    let command = ["tail", "9e37", "--no-follow", "--json"];
    let events: Vec<Value> = demo(&command, "").lines().take(3).map(|it| serde_json::from_str(it).unwrap()).collect();
    assert_json_example("tail", &command, &events);
}

/// Hides each time of day, such as `14:02`, and the date that comes before it after midnight.
fn without_times(text: &str) -> Vec<String> {
    let is_time = |word: &str| word.parse::<jiff::civil::Time>().is_ok() && word.contains(':');
    let steady_line = |line: &str| {
        let mut words: Vec<_> = line.split_whitespace().collect();
        if words.pop_if(|word| is_time(word)).is_some() && words.pop_if(|day| day.parse::<u8>().is_ok()).is_some() {
            words.pop();
        }
        words.join(" ")
    };
    text.lines().map(steady_line).collect()
}

#[test]
fn the_readme_shows_real_output() {
    let in_minutes = |minutes: i64| jiff::Timestamp::now().as_second() + minutes * 60;
    let status = json!({
        "session_id": SHOP,
        "model": {"display_name": "Opus 5.6"},
        "cost": {"total_cost_usd": 3.22},
        "context_window": {"used_percentage": 37, "current_usage": {"cache_read_input_tokens": 146_812}},
        "prompt_cache": {"expires_at": in_minutes(41)},
        "rate_limits": {"five_hour": {"used_percentage": 71, "resets_at": in_minutes(72)}},
    });
    let status_line = demo(&["statusline"], &status.to_string());
    let findings = demo(&["lint"], "");
    let examples = [
        ("why", demo(&["why", "9e37"], "")),
        ("lint", format!("{}\n", findings.split("\n\n").nth(1).unwrap())),
        ("statusline", status_line),
    ];
    for (name, output) in examples {
        let block = format!("```text\n{output}```\n");
        if without_times(&part_of_manual("../../README.md", name)) != without_times(&block) {
            assert_in_manual("../../README.md", name, &block);
        }
    }
}
